//! Filling the holes of a template: one shape, run with a billion constants.

mod levels;
mod sieve;

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock, PoisonError};

use self::levels::Job;
pub(super) use self::sieve::Aim;
use self::sieve::Sieve;
use super::limits::Limits;
use super::scheduler::share_out;
use crate::backend::{Engine, Routine, State, Streams};
use crate::ir::slot;
use crate::machine::{Template, Word};
use crate::{Result, Shard};

/// Goes through the ways to fill a template, cheapest first.
pub(super) struct Filler {
    sieve: Sieve,
    /// For each hole, the loop over its values.
    routines: Vec<OnceLock<Routine>>,
    /// The sum of the lengths of the constants that is next.
    level: u32,
    pub tried: u64,
}

/// The jobs of a level that are to be done, and on how many threads.
pub(super) struct Portion<'a> {
    pub shard: Shard,
    pub first: u64,
    pub threads: usize,
    /// Is told the first job that is not known to fail, and the tries so far.
    pub reached: &'a (dyn Fn(u64, u64) + Sync),
}

impl Default for Portion<'_> {
    fn default() -> Self {
        Self { shard: Shard::default(), first: 0, threads: 1, reached: &|_, _| () }
    }
}

/// What the threads of a level share.
struct Queue<J, T> {
    jobs: J,
    /// The numbers of the jobs that are running, or have found something.
    open: BTreeSet<u64>,
    tried: u64,
    found: Option<(u64, T)>,
}

/// Keeps the values that a loop prints, until there are enough to go through.
struct Survivors<'a>(Vec<u64>, &'a Limits);

impl Streams for Survivors<'_> {
    fn print(&mut self, earlier: usize, value: u64) -> bool {
        // A loop starts again when it is compiled or checked.
        self.0.truncate(earlier);
        self.0.push(value);
        true
    }

    fn read(&mut self, _: usize) -> u64 {
        0
    }

    fn cancelled(&mut self) -> bool {
        self.1.are_reached()
    }
}

impl Filler {
    pub fn new(template: Template, aim: Aim, word: Word) -> Self {
        let routines = template.holes.iter().map(|_| OnceLock::new()).collect();
        Self { sieve: Sieve::new(template, aim, word), routines, level: 0, tried: 0 }
    }

    pub fn template(&self) -> &Template {
        &self.sieve.template
    }

    pub fn level(&self) -> u32 {
        self.level
    }

    pub fn is_exhausted(&self) -> bool {
        self.level > self.template().holes.iter().map(levels::highest).sum()
    }

    /// Takes the levels before one as done, if it has not come that far itself.
    pub fn skip_to(&mut self, level: u32, tried: u64) {
        (self.level, self.tried) = (self.level.max(level), self.tried.max(tried));
    }

    /// Goes through a portion of the next level. Returns what `accept` makes of the first constants
    /// that it takes, of those that meet the aim, and the number of their job.
    pub fn advance<T: Send>(
        &mut self,
        engine: &Engine,
        portion: &Portion,
        limits: &Limits,
        accept: &(dyn Fn(&[u64]) -> Result<Option<T>> + Sync),
    ) -> Result<Option<(u64, T)>> {
        let jobs = (0u64..).zip(levels::jobs(&self.sieve.template.holes, self.level));
        let jobs = jobs.take_while(|(number, _)| number % 1024 != 0 || !limits.are_reached());
        let jobs = jobs.filter(|&(number, _)| number >= portion.first && portion.shard.owns(number));
        let queue = Mutex::new(Queue { jobs, open: BTreeSet::new(), tried: self.tried, found: None });
        let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || {
            let mut queue = lock();
            let (number, job) =
                (!limits.are_reached() && queue.found.is_none()).then(|| queue.jobs.next())??;
            queue.open.insert(number);
            queue.open.first().inspect(|&&first| (portion.reached)(first, queue.tried));
            Some((number, job))
        };
        let threads = vec![(); portion.threads];
        share_out(
            &mut threads.clone(),
            &threads,
            limits,
            || Ok(()),
            |(), ()| {
                let mut states = [(); 2].map(|()| State::new(None, 0, &[]));
                while let Some((number, job)) = next() {
                    let (accepted, mut queue) =
                        (self.run(&job, engine, &mut states, limits, accept)?, lock());
                    queue.tried = queue.tried.saturating_add(job.size());
                    match accepted {
                        Some(accepted) => {
                            queue.found = queue
                                .found
                                .take()
                                .filter(|&(earlier, _)| earlier < number)
                                .or(Some((number, accepted)))
                        }
                        None => _ = queue.open.remove(&number),
                    }
                }
                Ok(())
            },
        )?;
        let Queue { tried, found, .. } = { queue }.into_inner().unwrap_or_else(PoisonError::into_inner);
        (self.level, self.tried) = (self.level + 1, tried);
        Ok(found)
    }

    fn run<T>(
        &self,
        job: &Job,
        engine: &Engine,
        [start, state]: &mut [State; 2],
        limits: &Limits,
        accept: &dyn Fn(&[u64]) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let (word, holes) = (self.sieve.word, self.routines.len());
        let routine =
            self.routines[job.inner].get_or_init(|| Routine::new(self.sieve.code(job.inner), holes + 1, 0));
        let mut survivors = Survivors(Vec::new(), limits);
        for mut values in job.rows(word) {
            let registers = &mut start.registers[slot(0).into()..][..=holes];
            registers[..holes].copy_from_slice(&values);
            registers[holes] = job.passes.div_ceil(self.sieve.group);
            survivors.0.clear();
            engine.run(routine, start, state, u64::MAX, &mut survivors)?;
            let first = values[job.inner];
            let members = survivors
                .0
                .iter()
                .flat_map(|group| (0..self.sieve.group).map(|place| group.wrapping_add(place) & word.mask()));
            let members = members.filter(|member| member.wrapping_sub(first) & word.mask() < job.passes);
            for survivor in members.take_while(|_| limits.ending().is_none()) {
                values[job.inner] = survivor;
                if self.sieve.passes(&values, usize::MAX)
                    && let Some(accepted) = accept(&values)?
                {
                    return Ok(Some(accepted));
                }
            }
        }
        Ok(None)
    }
}
