//! Flags that several commands share.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{PathBuf, absolute};
use std::str::FromStr;
use std::time::Duration;

use bytesize::ByteSize;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use levin_jit::{
    Backend, BigInt, COMPILE_AFTER, Checkpoint, Error, MAX_LENGTH, MAX_PHASE, Machine, Options, Prior, Result,
};

use crate::{cancel_on_interrupt, input};

/// Parses one of some names, which help and completions then list.
pub fn one_of<T>(names: [&'static str; 3]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

#[derive(Args)]
#[command(next_help_heading = "Backend")]
pub struct BackendFlags {
    /// What runs programs; `both` replays all native code on the interpreter. It never changes a result
    #[arg(long, default_value = "jit", value_parser = one_of::<Backend>(Backend::NAMES))]
    pub backend: Backend,
    /// Compile a program once it has run this long; 0 compiles every one
    #[arg(long, value_name = "STEPS", default_value_t = COMPILE_AFTER)]
    pub compile_after: u64,
}

#[derive(Args)]
#[command(next_help_heading = "Machine")]
pub struct MachineFlags {
    /// A built-in machine or a machine file
    #[arg(long, value_name = "NAME|FILE")]
    machine: Option<String>,
    /// Leave these instructions out
    #[arg(long, value_name = "A,B", allow_hyphen_values = true)]
    without: Vec<String>,
    /// Use these instructions alone; unless --strict, shortcuts may still write any integer
    #[arg(long, value_name = "A,B", allow_hyphen_values = true)]
    only: Vec<String>,
    /// Add instructions that push these integers
    #[arg(long, value_name = "3,60", value_delimiter = ',', allow_hyphen_values = true, value_parser = input::integer)]
    constants: Vec<BigInt>,
}

impl MachineFlags {
    pub fn machine(&self, default: &str) -> Result<Machine> {
        let machine = input::machine(self.machine.as_deref().unwrap_or(default))?;
        machine.adjusted(&names(&self.only), &names(&self.without), &self.constants)
    }
}

/// Splits lists of names. A comma where a name should be is Brainfuck's `,`.
fn names(lists: &[String]) -> Vec<&str> {
    lists
        .iter()
        .flat_map(|list| list.split(','))
        .map(|name| if name.is_empty() { "," } else { name.trim() })
        .collect()
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub struct SearchFlags {
    /// Stop after this long. With --max-phase, there is no limit by default
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time: Option<Duration>,
    /// Stop after the phase 2^K
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_PHASE)))]
    max_phase: Option<u32>,
    /// The most instructions in a program
    #[arg(long, value_name = "M", default_value_t = MAX_LENGTH)]
    max_length: usize,
    /// `uniform` or a prior file [default: the machine's own]
    #[arg(long, value_name = "uniform|FILE")]
    prior: Option<String>,
    /// A program of probability P gets P * Phase / C steps on each case [default: the machine's own]
    #[arg(short, value_name = "C", value_parser = positive::<NonZeroU64>)]
    c: Option<NonZeroU64>,
    /// The step floor; 0 turns it off [default: the machine's own]
    #[arg(long, value_name = "N")]
    min_steps: Option<u64>,
    /// Take no shortcuts, so that the answer is the first in Levin order
    #[arg(long)]
    strict: bool,
    /// Also try programs that cannot be the answer
    #[arg(long)]
    no_prune: bool,
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = positive::<NonZeroUsize>)]
    threads: Option<NonZeroUsize>,
    /// The memory for tables and generated code, such as 2GiB
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(Options::default().memory as u64))]
    memory: ByteSize,
    #[command(flatten)]
    backend: BackendFlags,
}

impl SearchFlags {
    /// `seconds` is the command's own time limit, if it has one.
    pub fn options(&self, seconds: Option<f64>) -> Result<Options> {
        let defaults = Options::default();
        Ok(Options {
            prior: self.prior.as_deref().map(input::prior).transpose()?,
            c: self.c,
            min_steps: self.min_steps,
            max_length: self.max_length,
            max_phase: self.max_phase.unwrap_or(defaults.max_phase),
            time: self.time.or(seconds.map(Duration::from_secs_f64).filter(|_| self.max_phase.is_none())),
            strict: self.strict,
            prune: !self.no_prune,
            backend: self.backend.backend,
            compile_after: self.backend.compile_after,
            threads: self.threads,
            memory: usize::try_from(self.memory.as_u64()).unwrap_or(usize::MAX),
            cancel: cancel_on_interrupt(),
            ..defaults
        })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Long searches")]
pub struct CheckpointFlag {
    /// Save the search to this file as it goes, and resume from it if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
}

impl CheckpointFlag {
    pub fn open(&self) -> Result<Option<Checkpoint>> {
        self.checkpoint.as_ref().map(Checkpoint::open).transpose()
    }

    /// Likewise for a command that may also write a prior.
    pub fn open_beside(&self, prior: Option<&str>) -> Result<Option<Checkpoint>> {
        prior.iter().try_for_each(Prior::check_save)?;
        if self
            .checkpoint
            .as_ref()
            .zip(prior)
            .is_some_and(|(own, prior)| absolute(own).ok() == absolute(prior).ok())
        {
            return Err(Error::input("--out and --checkpoint name the same file"));
        }
        self.open()
    }
}

fn positive<T: FromStr>(text: &str) -> std::result::Result<T, &'static str> {
    text.parse().map_err(|_| "it is not a whole number of at least 1")
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds =
        text.parse().ok().filter(|&seconds: &f64| seconds >= 0.0).ok_or("it is not a number of seconds")?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}
