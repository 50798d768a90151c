//! The definition of the search: which programs solve a task in which phase. All else is a filter.

use std::cell::Cell;
use std::cmp::Ordering;
use std::sync::Arc;

use super::Options;
use super::budget::Budget;
use super::limits::Limits;
use crate::backend::{Engine, Integers, Routine, Run, State, Stop, Streams};
use crate::machine::{Machine, Token};
use crate::prior::{Model, Probability};
use crate::task::{Cases, Task};
use crate::{Error, Prior, Program, Result};

/// A task, and everything else that decides its answer.
pub(super) struct Problem {
    /// With just the instructions that are searched.
    pub machine: Arc<Machine>,
    pub cases: Cases,
    pub model: Model,
    /// For the narrow cases, then the wide ones.
    pub budgets: Vec<Budget>,
    pub max_length: usize,
}

/// A program that solves the task.
#[derive(Debug, Clone)]
pub(super) struct Hit {
    pub tokens: Vec<Token>,
    pub probability: Probability,
    /// The first phase in which it does.
    pub phase: u32,
    /// The most that it takes on any case.
    pub steps: u64,
    /// The first case on which it has too few steps in the phase before, or else 0.
    pub slowest_case: usize,
}

impl Hit {
    pub fn kt(&self) -> f64 {
        self.probability.bits() + (self.steps.max(1) as f64).log2()
    }
    /// The order of answers: earlier phases first, then likelier programs, then the machine's order.
    pub fn compare(&self, other: &Self) -> Ordering {
        (self.phase.cmp(&other.phase))
            .then_with(|| other.probability.compare(&self.probability))
            .then_with(|| self.tokens.cmp(&other.tokens))
    }
}

/// What the definition says of a program in a phase.
#[derive(Debug)]
pub(super) enum Verdict {
    Solves(Hit),
    /// It is too unlikely or too long for the phase.
    Excluded,
    /// It is not right on the case at this place, where its run stops so.
    Fails {
        case: usize,
        stop: Stop,
    },
}

/// Compares the output of a run with what a case wants.
pub(super) struct Expectation<'a, V = u64> {
    inputs: &'a [V],
    output: &'a [V],
    prefix: bool,
    limits: &'a Limits,
    matched: bool,
    traffic: Option<&'a Cell<u32>>,
}

impl<'a, V: Clone + Default + PartialEq> Expectation<'a, V> {
    pub fn new(inputs: &'a [V], output: &'a [V], prefix: bool, limits: &'a Limits) -> Self {
        Self { inputs, output, prefix, limits, matched: false, traffic: None }
    }

    /// Has `traffic` count the values printed and read.
    pub fn counting(self, traffic: &'a Cell<u32>) -> Self {
        Self { traffic: Some(traffic), ..self }
    }

    /// Whether a program is right that stopped so. It would finish with `depth` values on the stack.
    pub fn is_met(&self, stop: Stop, state: &State<V>, depth: usize) -> bool {
        let ends_with = |depth| self.output[state.printed..] == *state.stack(depth);
        match stop {
            Stop::Finished => ends_with(depth),
            Stop::Halted(depth) => ends_with(depth.into()),
            _ => stop == Stop::Refused && self.matched,
        }
    }
}

impl<V: Clone + Default + PartialEq> Streams<V> for Expectation<'_, V> {
    #[inline]
    fn print(&mut self, earlier: usize, value: V) -> bool {
        self.traffic.inspect(|traffic| traffic.update(|count| count + 1));
        let right = self.output.get(earlier) == Some(&value);
        self.matched = right && self.prefix && earlier + 1 == self.output.len();
        right && !self.matched
    }

    fn read(&mut self, earlier: usize) -> V {
        // Past the end every read is alike, so it no longer tells two states apart.
        self.traffic
            .inspect(|traffic| traffic.update(|count| count + u32::from(earlier < self.inputs.len())));
        self.inputs.get(earlier).cloned().unwrap_or_default()
    }

    fn cancelled(&mut self) -> bool {
        self.limits.are_reached()
    }
}

impl Problem {
    pub fn new(machine: &Machine, task: &Task, options: &Options) -> Result<Self> {
        let cases = Cases::new(task, machine)?;
        let searched = Arc::new(machine.for_inputs(cases.inputs()));
        let model = match &options.prior {
            Some(prior) => Model::new(prior, searched.clone(), true)?,
            None => {
                let prior = Prior::built_in(&machine.defaults.prior)
                    .map_err(|error| error.in_file(machine.name()))?;
                Model::new(&prior, searched.clone(), false)?
            }
        };
        let c = options.c.unwrap_or(machine.defaults.c).get();
        let min_steps = options.min_steps.unwrap_or(machine.defaults.min_steps);
        let all = cases.narrow.iter().map(Some).chain(cases.wide.iter().map(|_| None));
        let budgets = all
            .enumerate()
            .map(|(place, case)| Budget::new(c, min_steps, place, case, machine.word()))
            .collect();
        Ok(Self { machine: searched, cases, model, budgets, max_length: options.max_length })
    }

    pub fn expect<'a>(&'a self, case: usize, limits: &'a Limits) -> Expectation<'a> {
        let case = &self.cases.narrow[case];
        Expectation::new(&case.inputs, &case.output, self.cases.prefix, limits)
    }

    /// Whether a well-formed program solves the task in a phase, in exact arithmetic. A program that
    /// does also solves it in every later phase. Only reaching the limits can falsify the verdict.
    pub fn solves(&self, tokens: &[Token], phase: u32, engine: &Engine, limits: &Limits) -> Result<Verdict> {
        let probability = self.model.probability(tokens);
        if tokens.len() > self.max_length || probability.share(phase, 1, 1) == 0 {
            return Ok(Verdict::Excluded);
        }
        let program = Program::new(self.machine.clone(), tokens.to_vec());
        let (routine, depth) = program.routine();
        let mut start = State::new(self.machine.tape, 16, &[]);
        let mut state = start.clone();
        let mut steps = Vec::with_capacity(self.budgets.len());
        for (place, budget) in self.budgets.iter().enumerate() {
            let budget = budget.exact(&probability, phase);
            let (stop, taken) = if let Some(case) = self.cases.narrow.get(place) {
                start.restart(&case.inputs);
                let mut expectation = self.expect(place, limits);
                let stop =
                    engine.run(&routine, &start, &mut state, budget, &mut expectation).map_err(|error| {
                        match error {
                            Error::Disagreement(details) => Error::Disagreement(format!(
                                "program: {program}\nbudget: {budget}\n{details}"
                            )),
                            other => other,
                        }
                    })?;
                (stop, expectation.is_met(stop, &state, depth).then_some(state.steps))
            } else {
                self.steps_on_wide(place - self.cases.narrow.len(), &routine, depth, budget, limits)
            };
            let Some(taken) = taken else { return Ok(Verdict::Fails { case: place, stop }) };
            steps.push(taken);
        }
        let short_of_steps = |phase| {
            self.budgets
                .iter()
                .zip(&steps)
                .position(|(budget, &steps)| budget.exact(&probability, phase) < steps)
        };
        let suffices = |phase| probability.share(phase, 1, 1) > 0 && short_of_steps(phase).is_none();
        let earliest = (probability.bits() as u32).saturating_sub(1);
        let phase = (earliest..phase).find(|&phase| suffices(phase)).unwrap_or(phase);
        let slowest_case = short_of_steps(phase.saturating_sub(1)).unwrap_or(0);
        Ok(Verdict::Solves(Hit {
            tokens: tokens.to_vec(),
            slowest_case,
            probability,
            phase,
            steps: steps.into_iter().max().unwrap_or(0),
        }))
    }

    fn steps_on_wide(
        &self,
        number: usize,
        routine: &Routine,
        depth: usize,
        budget: u64,
        limits: &Limits,
    ) -> (Stop, Option<u64>) {
        let example = &self.cases.wide[number];
        let mut expectation = Expectation::new(&example.inputs, &example.output, self.cases.prefix, limits);
        let mut state = State::new(self.machine.tape, 0, &example.inputs);
        loop {
            let stop = Run::whole(&routine.code, budget).interpret_on(
                Integers,
                &mut state,
                &mut expectation,
                &mut (),
            );
            if stop != Stop::Outgrown {
                return (stop, expectation.is_met(stop, &state, depth).then_some(state.steps));
            }
            state.widen(4 * state.width());
            state.restart(&example.inputs);
        }
    }
}
