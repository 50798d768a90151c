//! Filling the holes of a template: one shape, run with a billion constants.

mod levels;
mod sieve;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use self::levels::Job;
pub(super) use self::sieve::Aim;
use self::sieve::Sieve;
use super::limits::Limits;
use super::scheduler::share_out;
use crate::Result;
use crate::backend::{Engine, Routine, State, Streams};
use crate::ir::slot;
use crate::machine::{Template, Word};

/// Goes through the ways to fill a template, cheapest first.
pub(super) struct Filler {
    sieve: Sieve,
    /// For each hole, the loop over its values.
    routines: Vec<OnceLock<Routine>>,
    /// The sum of the lengths of the constants that is next.
    level: u32,
    pub tried: u64,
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

    /// Goes through the next level. Returns what `accept` makes of the first constants that it takes,
    /// of those that meet the aim.
    pub fn advance<T: Send>(
        &mut self,
        engine: &Engine,
        threads: usize,
        limits: &Limits,
        accept: &(dyn Fn(&[u64]) -> Result<Option<T>> + Sync),
    ) -> Result<Option<T>> {
        let jobs = Mutex::new((0u64..).zip(levels::jobs(&self.sieve.template.holes, self.level)));
        let (found, tried) = (Mutex::new(None::<(u64, T)>), AtomicU64::new(0));
        let next = || {
            let is_over =
                limits.are_reached() || found.lock().unwrap_or_else(PoisonError::into_inner).is_some();
            jobs.lock().unwrap_or_else(PoisonError::into_inner).next().filter(|_| !is_over)
        };
        share_out(
            &mut vec![(); threads],
            &vec![(); threads],
            limits,
            || Ok(()),
            |(), ()| {
                let mut states = [(); 2].map(|()| State::new(None, 0, &[]));
                while let Some((number, job)) = next() {
                    if let Some(accepted) = self.run(&job, engine, &mut states, limits, accept)? {
                        let mut found = found.lock().unwrap_or_else(PoisonError::into_inner);
                        *found = found
                            .take()
                            .filter(|&(earlier, _)| earlier < number)
                            .or(Some((number, accepted)));
                    }
                    tried.fetch_add(job.size(), Relaxed);
                }
                Ok(())
            },
        )?;
        drop(jobs);
        (self.level, self.tried) = (self.level + 1, self.tried + tried.into_inner());
        Ok(found.into_inner().unwrap_or_else(PoisonError::into_inner).map(|(_, accepted)| accepted))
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
