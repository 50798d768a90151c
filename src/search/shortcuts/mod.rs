//! Shortcuts: ways to find programs far beyond the current phase, on machines that are pure.
//!
//! They only propose. The definition judges each proposal, and the data must pay for it. How much
//! they do in a phase is counted in work and not in time, so they are deterministic too.

pub(crate) mod algebra;
mod bank;
mod constants;
mod fields;
mod index;
mod inverse;
mod leaves;
mod linear;
mod magic;
mod meeting;
pub(crate) mod recurrence;
mod referee;
pub(crate) mod relation;
mod sample;
mod unions;
mod writer;

use std::sync::Arc;

use self::magic::Magic;
use self::meeting::Meeting;
pub(super) use self::meeting::exact_forms;
use self::referee::Referee;
use self::sample::MAX_ROWS;

pub(crate) use self::writer::{Term, Words, Writer};
use super::hit::{Hit, Wanted};
use super::limits::Limits;
use super::problem::Problem;
use super::record::Record;
use crate::Result;
use crate::backend::Engine;

/// Phases up to this pace take a few milliseconds, and are all run before a proposal is accepted.
const CHEAP: f64 = 17.0;
/// A proposal of more bits than this waits for up to so many phases more.
const SMALL: f64 = 28.0;
const LONGER: f64 = 4.0;
/// The pace at which shortcuts start.
const START: f64 = 12.0;
/// The pace at which a whole domain is spelled out.
const LAST_RESORT: f64 = 25.0;
/// No sum of sizes gets near this, so a bank that has grown so far has run out of expressions.
const MAX_SIZE: usize = 96;

pub(super) struct Shortcuts<'a> {
    problem: &'a Problem,
    limits: &'a Limits,
    memory: usize,
    referee: Referee<'a>,
    search: Option<Box<Meeting<'a>>>,
    /// Where luck is welcome.
    magic: Option<Magic<'a>>,
    /// Cases that refuted a proposal and were added to the sample, and the work before they were.
    refuting: Vec<usize>,
    earlier_work: u64,
    /// The pace at which the best proposal was made.
    found_at: f64,
    deferred: Vec<u32>,
}

impl<'a> Shortcuts<'a> {
    pub fn new(
        problem: &'a Problem,
        engine: &Engine,
        limits: &'a Limits,
        record: Arc<Record<'a>>,
        memory: usize,
    ) -> Self {
        let referee = Referee::new(problem, limits, record);
        Self {
            problem,
            limits,
            memory,
            referee,
            search: None,
            magic: (problem.affordable_bits.is_infinite() && problem.wanted == Wanted::First)
                .then(|| Magic::new(problem, engine.another()))
                .flatten(),
            refuting: Vec::new(),
            earlier_work: 0,
            found_at: 0.0,
            deferred: Vec::new(),
        }
    }

    /// Puts off the work of a phase until that of a later one is due.
    pub fn defer(&mut self, phase: u32) {
        self.deferred.push(phase);
    }

    /// Does the work of a phase, unless the sweep has made that pointless.
    pub fn advance(&mut self, phase: u32, is_pointless: &dyn Fn() -> bool) -> Result<()> {
        let mut due = std::mem::take(&mut self.deferred).into_iter().chain([phase]);
        due.try_for_each(|phase| self.work(phase, is_pointless))
    }

    fn work(&mut self, phase: u32, is_pointless: &dyn Fn() -> bool) -> Result<()> {
        let pace = self.problem.pace(phase);
        let stop = || is_pointless() || self.limits.are_reached();
        // Only what the data pays for counts, and the sweeps will soon have tried all of that.
        let effort = pace.min((self.problem.affordable_bits - LONGER).max(CHEAP + 1.0));
        // Early on as much as the sweep takes, and later a falling share.
        let quota = (0.75 * effort.min(22.0) + 0.5 * (effort - 22.0).max(0.0) + 3.5).exp2() as u64;
        if let Some(magic) = self.magic.as_mut().filter(|_| pace >= START) {
            magic.advance(pace, self.limits, &mut self.referee, &stop)?;
        }
        while pace >= START && !stop() {
            let search = match &mut self.search {
                Some(search) => search,
                none => {
                    none.insert(Meeting::new(self.problem, &self.refuting, self.memory, &mut self.referee))
                }
            };
            if self.earlier_work + search.work() >= quota || search.bank.size() == MAX_SIZE {
                break;
            }
            search.grow(self.problem, self.limits, &mut self.referee, &stop)?;
            let places = &search.bank.sample.places;
            let refuting = self.referee.take_refutations().into_iter().find(|case| !places.contains(case));
            if let Some(case) = refuting.filter(|_| places.len() < MAX_ROWS && self.referee.best().is_none())
            {
                self.refuting.push(case);
                self.earlier_work += search.work();
                self.search = None;
            }
        }
        if pace >= LAST_RESORT {
            self.take_last_resort();
        }
        if self.referee.take_improved() {
            self.found_at = pace;
        }
        self.referee.take_error()
    }

    /// Spells a whole domain out, if there is nothing better. That is too long to be worth reading.
    pub fn take_last_resort(&mut self) {
        if let Some(magic) = self.magic.as_ref().filter(|_| self.referee.best().is_none()) {
            self.referee.propose(magic.spelled_out());
        }
    }

    /// Whether there is a proposal, and enough phases have passed without a better one. A large one
    /// is likelier to have a rival, and a doubtful one to be wrong, so these wait longer.
    pub fn is_settled(&self, phase: u32) -> bool {
        let Some(best) = self.referee.unbeatable() else { return false };
        let cheap = CHEAP + ((best.probability.bits() - SMALL) / 3.0).clamp(0.0, LONGER);
        let patience = if self.referee.is_doubtful() { 3.0 } else { 0.0 };
        self.problem.pace(phase) >= cheap.max(self.found_at + patience)
    }

    pub fn is_past_cheap_phases(&self, phase: u32) -> bool {
        self.problem.pace(phase) >= CHEAP + LONGER
    }

    /// The best proposal, and then every one that solved the task if the problem wants more than one.
    pub fn proposals(&self) -> impl Iterator<Item = &Hit> {
        self.referee.best().into_iter().chain(&self.referee.kept)
    }
}
