//! Checkpoints: the work of a search, kept so that it can go on later or be joined with that of others.

mod contents;
mod merge;
mod shard;

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

pub(crate) use self::contents::{
    Claim, Constants, Contents, Finished, Ledger, Matched, Mining, Pending, Prefix, Round,
};
pub use self::shard::Shard;
use crate::error::refuse;
use crate::{Error, Result, files};

const HEADING: &str = "levin checkpoint";
const FORMAT: u32 = 1;
/// A file is saved this often, unless that would take more than one part in so many of the time.
const PERIOD: Duration = Duration::from_secs(1);
const RESTS_PER_SAVE: u32 = 20;

/// How far a search has come. Give it to [`Search`](crate::Search), [`learn`](crate::learn) or
/// [`mine`](crate::mine) in their [`Options`](crate::Options), and they go on from it and keep it current.
///
/// Its clones share it, and it displays as the text of its file. The default is empty and in memory.
/// It knows its machine, task and prior, but cannot tell one closure or host from another.
///
/// ```
/// use levin_jit::{Checkpoint, Machine, Options, Search, Shard, Task};
///
/// let (machine, task) = (Machine::built_in("int")?, Task::examples([([3], 6), ([4], 24), ([5], 120), ([6], 720)]));
/// let search = |checkpoint: &Checkpoint, shard| {
///     let checkpoint = Some(checkpoint.clone());
///     Search::new(&machine, &task, Options { checkpoint, shard, max_phase: 20, ..Options::default() })?.run()
/// };
/// let (shards, whole) = ([Checkpoint::default(), Checkpoint::default()], Checkpoint::default());
/// search(&shards[0], Shard::new(1, 2)?)?;
/// search(&shards[1], Shard::new(2, 2)?)?;
/// whole.merge(&shards)?;
/// assert_eq!(search(&whole, Shard::default())?.solution.unwrap().program.to_string(), "1 x times i mul end");
/// # Ok::<(), levin_jit::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Checkpoint {
    path: Option<PathBuf>,
    contents: Arc<Mutex<Contents>>,
}

impl Checkpoint {
    /// The checkpoint in a file, which need not exist yet. A search replaces that about once a second, atomically.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let checkpoint = match read(path) {
            Ok(text) => Self::parse(&text).map_err(|error| error.in_file(path.display()))?,
            Err(error) if error.kind() == ErrorKind::NotFound => Self::default(),
            Err(error) => return Err(Error::file(path.display(), &error)),
        };
        Ok(Self { path: Some(path.into()), ..checkpoint })
    }

    /// Reads the text of a checkpoint into memory.
    pub fn parse(text: &str) -> Result<Self> {
        let (heading, body) = text.split_once('\n').unwrap_or((text, ""));
        let Some(mut fields) = heading.strip_prefix(HEADING).map(str::split_whitespace) else {
            refuse!("this is not a checkpoint; name one that is, or a file that does not exist yet");
        };
        if let Some(format) =
            fields.next().and_then(|format| format.parse::<u32>().ok()).filter(|&format| format != FORMAT)
        {
            refuse!("the checkpoint has format {format}, and this version of levin reads format {FORMAT}");
        }
        if heading.trim_end() != self::heading(body.trim_end()) {
            refuse!("the checkpoint is damaged: its checksum is wrong");
        }
        let contents = serde_json::from_str(body).map_err(damaged)?;
        Ok(Self { path: None, contents: Arc::new(Mutex::new(contents)) })
    }

    /// Becomes the checkpoint of the whole search, from those of all its shards. Phases that only
    /// some shards have finished will be run again, but no solution is lost. If it is further on
    /// than they are, it takes just their solutions.
    pub fn merge(&self, shards: &[Self]) -> Result<()> {
        let merged =
            Contents::merged(shards.iter().map(|shard| shard.edit(|contents| contents.clone())).collect())?;
        self.edit(|contents| {
            if contents.search.is_some() && contents.search != merged.search {
                refuse!("the checkpoint is of another search than the shards are");
            }
            contents.narrow_to(Shard::default())?;
            contents.catch_up(merged);
            Ok(())
        })
        .map_err(|error| self.locate(error))
    }

    /// Does the work of a search, and saves all the while. If saving fails, it calls `stop`.
    /// `identity` is a text of all that decides the answer.
    pub(crate) fn keep<T>(
        &self,
        identity: &str,
        shard: Shard,
        stop: impl FnOnce() + Send,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let search = format!("{:032x}", xxh3_128(identity.as_bytes()));
        self.edit(|contents| {
            if *contents.search.get_or_insert(search.clone()) != search {
                refuse!("the checkpoint is of another search: the command, its tasks in their order, the machine, the prior, c, the step floor, the greatest length and strictness must all be the same");
            }
            contents.narrow_to(shard)
        })
        .map_err(|error| self.locate(error))?;
        let Some(path) = &self.path else { return work() };
        files::check_write(path)?;
        let (is_working, ended) = mpsc::channel::<()>();
        let saver = move || {
            let mut rest = PERIOD;
            while ended.recv_timeout(rest) == Err(RecvTimeoutError::Timeout) {
                let start = Instant::now();
                if let Err(error) = files::write(path, &self.to_string()) {
                    stop();
                    return Err(error);
                }
                rest = PERIOD.max(start.elapsed() * RESTS_PER_SAVE);
            }
            Ok(())
        };
        let outcome = thread::scope(|scope| {
            let (saver, outcome) = (scope.spawn(saver), work());
            drop(is_working);
            saver.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(outcome)
        })?;
        files::write(path, &self.to_string()).and(Ok(outcome))
    }

    pub(crate) fn edit<T>(&self, change: impl FnOnce(&mut Contents) -> T) -> T {
        change(&mut self.contents.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The error for contents that no search could have written.
    pub(crate) fn damaged(&self, cause: impl Display) -> Error {
        self.locate(damaged(cause))
    }

    fn locate(&self, error: Error) -> Error {
        self.path.iter().map(|path| path.display()).fold(error, Error::in_file)
    }
}

impl Display for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let body = self.edit(|contents| serde_json::to_string(contents)).map_err(|_| fmt::Error)?;
        writeln!(f, "{}\n{body}", heading(&body))
    }
}

/// Whatever a search has saved must be read back, so there is no limit on a file that starts as one.
fn read(path: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    (&mut file).take(HEADING.len() as u64).read_to_end(&mut bytes)?;
    if bytes == HEADING.as_bytes() {
        file.read_to_end(&mut bytes)?;
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn heading(body: &str) -> String {
    format!("{HEADING} {FORMAT} {:016x}", xxh3_64(body.as_bytes()))
}

fn damaged(cause: impl Display) -> Error {
    Error::input(format!("the checkpoint is damaged: {cause}"))
}
