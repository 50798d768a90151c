//! The search from both ends, on one sample: the bank grows from the inputs, and the goal is undone.

use super::bank::{Bank, Found};
use super::constants::{Constants, Subject};
use super::inverse::Inverse;
use super::leaves::{Loops, atoms};
use super::linear::{self, Pairs};
use super::referee::{Referee, STEPS};
use super::sample::{Sample, Values};
use super::unions::{Bounds, Choices};
use super::writer::{Words, Writer};
use super::{fields, recurrence};
use crate::search::limits::Limits;
use crate::search::problem::Problem;
use crate::task::{Cases, Steps};
use crate::{Machine, Result};

pub(super) struct Meeting<'a> {
    pub bank: Bank<'a>,
    atoms: Vec<(usize, Words, Values)>,
    loops: Loops<'a>,
    /// Conditions cannot be undone, so under those the bank goes all the way.
    backward: Option<Backward>,
}

/// All that starts from the outputs.
struct Backward {
    inverse: Inverse,
    /// For the goal, and for its part between limits.
    constants: Vec<Constants>,
    pairs: Option<Pairs>,
    bounds: Vec<Bounds>,
    choices: Choices,
}

impl<'a> Meeting<'a> {
    pub fn new(problem: &'a Problem, refuting: &[usize], memory: usize, referee: &mut Referee) -> Box<Self> {
        let sample = Sample::new(&problem.cases, problem.machine.word(), refuting);
        let (atoms, bank) = (atoms(problem, &sample), Bank::new(problem, sample, memory));
        let backward = problem.goal.is_none().then(|| Backward::new(problem, &bank, referee));
        Box::new(Self { bank, atoms, loops: Loops::new(problem), backward })
    }

    pub fn work(&self) -> u64 {
        self.bank.work
            + self.loops.work()
            + self.backward.as_ref().map_or(0, |backward| backward.inverse.work)
    }

    /// Goes on by one size.
    pub fn grow(
        &mut self,
        problem: &Problem,
        limits: &Limits,
        referee: &mut Referee,
        stop: &dyn Fn() -> bool,
    ) -> Result<()> {
        let (size, others) = (self.bank.size() + 1, self.work() - self.loops.work());
        let Self { bank, atoms, loops, backward } = self;
        let observe = &mut |bank: &Bank, found: Found| match (&mut *backward, &problem.goal) {
            (Some(backward), _) => backward.observe(bank, found, &mut |words| referee.propose(words)),
            (None, goal) => {
                let Some(mut trial) = goal.as_ref().map(|goal| goal.trial(referee.ceiling())) else { return };
                let mut rows = bank.sample.places.iter().zip(found.values.as_flattened());
                if rows.all(|(&case, &out)| trial.add(case, out, &mut Steps::new(STEPS)))
                    && trial.finish(&mut Steps::new(STEPS))
                {
                    referee.propose(Some(bank.spell(found.recipe)));
                }
            }
        };
        for (_, words, values) in atoms.extract_if(.., |atom| atom.0 == size) {
            bank.add_leaf(words, values, observe);
        }
        // Loops get a quarter of the work.
        while !loops.is_spent && bank.has_room_for_leaves() && 3 * loops.work() < others && !stop() {
            let places = bank.sample.places.clone();
            loops.next(&places, limits, &mut |words, values| bank.add_leaf(words, values, observe))?;
        }
        bank.grow(observe, stop);
        if let Some(Backward { inverse, choices, .. }) = backward.as_mut().filter(|_| !stop()) {
            let propose = &mut |words| referee.propose(words);
            inverse.advance(bank, size + 2, propose, stop);
            inverse.solve_constants(bank, size, propose, stop);
            referee.doubting(|referee| choices.unite(bank, &mut |words| referee.propose(words)));
        }
        Ok(())
    }
}

/// The polynomial and the recurrences that fit some cases.
pub(in crate::search) fn exact_forms(machine: &Machine, cases: &Cases) -> Vec<Words> {
    let polynomial = linear::polynomial(Writer(machine), &Sample::new(cases, machine.word(), &[]));
    polynomial
        .into_iter()
        .chain(recurrence::of_table(Writer(machine), cases))
        .filter(|words| machine.is_program(words))
        .collect()
}

impl Backward {
    /// Starts with the forms that need no bank.
    fn new(problem: &Problem, bank: &Bank, referee: &mut Referee) -> Self {
        let (writer, sample) = (Writer(&problem.machine), &bank.sample);
        for form in [linear::weighted_mean, fields::fields] {
            referee.propose(form(writer, sample));
        }
        exact_forms(&problem.machine, &problem.cases)
            .into_iter()
            .for_each(|words| referee.propose(Some(words)));
        let (word, goal) = (sample.word, sample.rows(&sample.goal));
        Self {
            inverse: Inverse::new(bank),
            constants: [Constants::new(word, goal)]
                .into_iter()
                .chain(Constants::unclamped(word, goal))
                .collect(),
            pairs: Pairs::new(sample),
            bounds: Bounds::all(bank),
            choices: Choices::default(),
        }
    }

    #[inline]
    fn observe(&mut self, bank: &Bank, found: Found, propose: &mut impl FnMut(Option<Words>)) {
        let right = self.choices.observe(bank, found);
        if right == bank.sample.all() {
            propose(Some(bank.spell(found.recipe)));
        }
        let subject = Subject {
            writer: bank.writer,
            values: found.values.as_flattened(),
            words: &|| bank.spell(found.recipe),
        };
        self.constants.iter().for_each(|constants| constants.solve(subject, propose));
        self.pairs.iter_mut().for_each(|pairs| pairs.observe(bank, found, propose));
        self.bounds.iter_mut().for_each(|bounds| bounds.observe(bank, found, right, propose));
    }
}
