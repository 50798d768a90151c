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
mod recurrence;
mod referee;
mod sample;
mod unions;
mod writer;

use self::bank::{Bank, Found};
use self::constants::{Constants, Subject};
use self::inverse::Inverse;
use self::leaves::{Loops, atoms};
use self::linear::Pairs;
use self::referee::Referee;
use self::sample::{MAX_ROWS, Sample, Values};
use self::unions::{Bounds, Choices};
pub(crate) use self::writer::{Term, Words, Writer};
use super::limits::Limits;
use super::problem::{Hit, Problem};

use crate::Result;

/// Phases up to this pace take a few milliseconds, and are all run before a proposal is accepted.
const CHEAP: f64 = 17.0;
/// A proposal of more bits than this waits for up to so many phases more.
const SMALL: f64 = 28.0;
const LONGER: f64 = 4.0;
/// The pace at which shortcuts start.
const START: f64 = 12.0;
/// No sum of sizes gets near this, so a bank that has grown so far has run out of expressions.
const MAX_SIZE: usize = 96;

pub(super) struct Shortcuts<'a> {
    problem: &'a Problem,

    limits: &'a Limits,
    memory: usize,
    referee: Referee<'a>,
    search: Option<Box<Meeting<'a>>>,
    /// Cases that refuted a proposal and were added to the sample, and the work before they were.
    refuting: Vec<usize>,
    earlier_work: u64,
    /// The pace at which the best proposal was made.
    found_at: f64,
}

/// The search from both ends, on one sample.
struct Meeting<'a> {
    bank: Bank<'a>,
    atoms: Vec<(usize, Words, Values)>,
    loops: Loops<'a>,
    inverse: Inverse,
    /// For the goal, and for its part between limits.
    constants: Vec<Constants>,
    pairs: Option<Pairs>,
    bounds: Vec<Bounds>,
    choices: Choices,
}

impl<'a> Shortcuts<'a> {
    pub fn new(problem: &'a Problem, limits: &'a Limits, explained_bits: f64, memory: usize) -> Self {
        let referee = Referee::new(problem, limits, explained_bits);
        Self {
            problem,
            limits,
            memory,
            referee,
            search: None,
            refuting: Vec::new(),
            earlier_work: 0,
            found_at: 0.0,
        }
    }

    /// Does the work of a phase, unless the sweep has made that pointless.
    pub fn advance(&mut self, phase: u32, is_pointless: &dyn Fn() -> bool) -> Result<()> {
        let pace = self.pace(phase);
        let stop = || is_pointless() || self.limits.are_reached();
        // Only what the data pays for counts, and the sweeps will soon have tried all of that.
        let effort = pace.min((self.referee.explained_bits - LONGER).max(CHEAP + 1.0));
        // Early on as much as the sweep takes, and later a falling share.
        let quota = (0.75 * effort.min(22.0) + 0.5 * (effort - 22.0).max(0.0) + 3.5).exp2() as u64;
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
            search.grow(self.limits, &mut self.referee, &stop)?;
            let places = &search.bank.sample.places;
            let refuting = self.referee.take_refutations().into_iter().find(|case| !places.contains(case));
            if let Some(case) = refuting.filter(|_| places.len() < MAX_ROWS && self.referee.best().is_none())
            {
                self.refuting.push(case);
                self.earlier_work += search.work();
                self.search = None;
            }
        }
        if self.referee.take_improved() {
            self.found_at = pace;
        }
        self.referee.take_error()
    }

    /// Whether there is a proposal, and enough phases have passed without a better one. A large one
    /// is likelier to have a rival, and a doubtful one to be wrong, so these wait longer.
    pub fn is_settled(&self, phase: u32) -> bool {
        let Some(best) = self.referee.best() else { return false };
        let cheap = CHEAP + ((best.probability.bits() - SMALL) / 3.0).clamp(0.0, LONGER);
        let patience = if self.referee.is_doubtful() { 3.0 } else { 0.0 };
        self.pace(phase) >= cheap.max(self.found_at + patience)
    }

    pub fn is_past_cheap_phases(&self, phase: u32) -> bool {
        self.pace(phase) >= CHEAP + LONGER
    }

    pub fn best(&self) -> Option<&Hit> {
        self.referee.best()
    }

    /// Every proposal that solved the task, if the problem wants more than one.
    pub fn kept(&self) -> &[Hit] {
        &self.referee.kept
    }

    /// The phase in which a context prior takes as long. Other priors waste bits on ill-formed programs.
    fn pace(&self, phase: u32) -> f64 {
        f64::from(phase) * if self.problem.model.has_contexts() { 1.0 } else { 0.75 }
    }
}

impl<'a> Meeting<'a> {
    fn new(problem: &'a Problem, refuting: &[usize], memory: usize, referee: &mut Referee) -> Box<Self> {
        let (writer, sample) =
            (Writer(&problem.machine), Sample::new(&problem.cases, problem.machine.word(), refuting));
        for form in [linear::polynomial, linear::weighted_mean, fields::fields] {
            referee.propose(form(writer, &sample));
        }
        for words in recurrence::recurrences(writer, &problem.cases) {
            referee.propose(Some(words));
        }
        let (atoms, pairs) = (atoms(problem, &sample), Pairs::new(&sample));
        let (word, goal) = (sample.word, sample.rows(&sample.goal));
        let constants =
            [Constants::new(word, goal)].into_iter().chain(Constants::unclamped(word, goal)).collect();
        let bank = Bank::new(problem, sample, memory);
        let (inverse, bounds) = (Inverse::new(&bank), Bounds::all(&bank));
        Box::new(Self {
            bank,
            atoms,
            loops: Loops::new(problem),
            inverse,
            constants,
            pairs,
            bounds,
            choices: Choices::default(),
        })
    }

    fn work(&self) -> u64 {
        self.bank.work + self.inverse.work + self.loops.work()
    }

    /// Goes on by one size.
    fn grow(&mut self, limits: &Limits, referee: &mut Referee, stop: &dyn Fn() -> bool) -> Result<()> {
        let size = self.bank.size() + 1;
        let Self { bank, atoms, loops, inverse, constants, pairs, bounds, choices } = self;

        let propose = &mut |words| referee.propose(words);
        let observe = &mut |bank: &Bank, found: Found| {
            let right = choices.observe(bank, found);
            if right == bank.sample.all() {
                propose(Some(bank.spell(found.recipe)));
            }
            let subject = Subject {
                writer: bank.writer,
                values: found.values.as_flattened(),
                words: &|| bank.spell(found.recipe),
            };
            constants.iter().for_each(|constants| constants.solve(subject, propose));
            pairs.iter_mut().for_each(|pairs| pairs.observe(bank, found, propose));
            bounds.iter_mut().for_each(|bounds| bounds.observe(bank, found, right, propose));
        };
        for (_, words, values) in atoms.extract_if(.., |atom| atom.0 == size) {
            bank.add_leaf(words, values, observe);
        }
        // Loops get a quarter of the work.
        while !loops.is_spent
            && bank.has_room_for_leaves()
            && 3 * loops.work() < bank.work + inverse.work
            && !stop()
        {
            let places = bank.sample.places.clone();
            loops.next(&places, limits, &mut |words, values| bank.add_leaf(words, values, observe))?;
        }
        bank.grow(observe, stop);
        if !stop() {
            inverse.advance(bank, size + 2, propose, stop);
            inverse.solve_constants(bank, size, propose, stop);
            referee.doubting(|referee| choices.unite(bank, &mut |words| referee.propose(words)));
        }
        Ok(())
    }
}
