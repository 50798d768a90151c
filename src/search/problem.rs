//! The definition of the search: which programs solve a task in which phase. All else is a filter.

use std::sync::Arc;

use super::budget::Budget;
use super::evidence::explained_bits;
use super::expectation::Expectation;
use super::goal::Goal;
use super::hit::{Hit, Wanted};
use super::limits::Limits;
use super::traits::Traits;
use super::{MAX_LENGTH, MAX_PHASE, Options, Solution, Words, Writer};
use crate::backend::{Engine, Integers, Routine, Run, State, Stop};
use crate::error::refuse;
use crate::machine::{Expr, Machine, Template, Token};
use crate::prior::Model;
use crate::task::{Cases, Conditions, Steps};
use crate::{Error, Program, Result};

/// The definition looks at the clock after so many cases.
const CASES_PER_LOOK: usize = 1024;

/// A task, and everything else that decides its answer.
pub(crate) struct Problem {
    /// With just the instructions that are searched.
    pub machine: Arc<Machine>,
    pub(super) traits: Traits,
    pub cases: Cases,
    pub model: Arc<Model>,
    /// For the narrow cases, then the wide ones.
    pub(super) budgets: Vec<Budget>,
    pub max_length: usize,
    pub wanted: Wanted,
    /// For a task whose outputs are not given.
    pub(super) goal: Option<Goal>,
    /// See [`Solution::explained_bits`].
    pub(super) explained_bits: f64,
    /// The most bits that a shortcut may spend on a program.
    pub affordable_bits: f64,
    /// The highest score that a solution may have.
    pub(super) tolerance: i128,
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

impl Problem {
    pub fn new(machine: &Machine, cases: Cases, options: &Options) -> Result<Self> {
        if options.max_length > MAX_LENGTH {
            refuse!("the greatest length of a program is at most {MAX_LENGTH}");
        }
        if options.max_phase > MAX_PHASE {
            refuse!("the last phase is at most {MAX_PHASE}");
        }
        let searched = Arc::new(machine.for_inputs(cases.inputs()));
        let model = Arc::new(Model::for_search(options.prior.as_ref(), searched.clone())?);
        let problem = Self::with_model(searched, model, cases, options);
        if problem.wanted == Wanted::BestScore
            && (problem.cases.template.is_some() || options.count.get() > 1)
        {
            refuse!("a score has one best program, so it takes no template and no count");
        }
        let filled = problem
            .cases
            .template
            .as_ref()
            .map(|template| problem.fill(template, &vec![0; template.holes.len()]));
        if let Some(words) = filled.iter().flatten().find(|words| words.len() > options.max_length) {
            refuse!(
                "the template takes {} instructions, which is more than the greatest length",
                words.len()
            );
        }
        if filled == Some(None) {
            refuse!("`{}` lacks an instruction that the template needs, or has no literals", machine.name());
        }
        Ok(problem)
    }

    /// `machine` has just the instructions that are searched, and the model is for those.
    pub(super) fn with_model(
        machine: Arc<Machine>,
        model: Arc<Model>,
        cases: Cases,
        options: &Options,
    ) -> Self {
        let c = options.c.unwrap_or(machine.defaults.c).get();
        let min_steps = options.min_steps.unwrap_or(machine.defaults.min_steps);
        let all = cases.narrow.iter().map(Some).chain(cases.wide.iter().map(|_| None));
        let budgets = all
            .enumerate()
            .map(|(place, case)| Budget::new(c, min_steps, place, case, machine.word()))
            .collect();
        let goal =
            cases.conditions.clone().map(|conditions| Goal::new(conditions, &cases.narrow, machine.word()));
        let explained_bits = explained_bits(&cases, machine.word());
        // Under any other condition, a lucky program is as good as the right one.
        let has_luck_rule =
            !cases.is_whole_domain && cases.conditions.as_ref().is_none_or(Conditions::is_check_alone);
        let has_score = cases.conditions.as_ref().is_some_and(|conditions| conditions.score.is_some());
        Self {
            traits: Traits::of(&machine),
            machine,
            cases,
            model,
            budgets,
            max_length: options.max_length,
            wanted: if has_score { Wanted::BestScore } else { Wanted::First },
            goal,
            explained_bits,
            affordable_bits: if has_luck_rule { explained_bits } else { f64::INFINITY },
            tolerance: i128::MAX,
        }
    }

    /// The program for a template with some constants in its holes.
    pub(super) fn fill(&self, template: &Template, values: &[u64]) -> Option<Words> {
        let writer = Writer(&self.machine);
        let inputs =
            (0..self.cases.inputs()).map(|input| writer.leaf(Expr::Input(input)).unwrap_or_default());
        writer
            .fill(template, &inputs.collect::<Vec<_>>(), values)
            .filter(|words| self.machine.is_program(words))
    }

    /// The phase in which a context prior takes as long. Other priors waste bits on ill-formed programs.
    pub fn pace(&self, phase: u32) -> f64 {
        f64::from(phase) * if self.model.has_contexts() { 1.0 } else { 0.75 }
    }

    /// The number of cases on which a walk keeps states. The others are left to the definition.
    pub(super) fn carried(&self) -> usize {
        // A few cases refute nearly any wrong program, but say little of a sum over all.
        self.cases.narrow.len().min(if self.wanted == Wanted::BestScore { 256 } else { 48 })
    }

    /// Whether the carried cases, and on those the states of the machine, tell a walk all that a
    /// solution depends on, or else the definition can tell when they have not.
    pub(super) fn may_trust_cases(&self) -> bool {
        match self.wanted {
            Wanted::Rivals => false,
            _ if self.goal.is_some() && self.machine.prints => false,
            Wanted::BestScore => self.carried() == self.cases.narrow.len(),
            _ => true,
        }
    }

    /// Whether no other program can have a better score.
    pub(super) fn is_unbeatable(&self, hit: &Hit) -> bool {
        self.wanted != Wanted::BestScore || self.goal.as_ref().is_none_or(|goal| hit.score == goal.floor)
    }

    pub fn solution(&self, hit: &Hit, first_in_order: bool) -> Solution {
        let score = self.cases.conditions.as_ref().and_then(|conditions| conditions.score.as_ref());
        Solution {
            program: Program::new(self.machine.clone(), hit.tokens.clone()),
            bits: hit.probability.bits(),
            steps: hit.steps,
            kt: hit.kt(),
            phase: hit.phase,
            first_in_order,
            explained_bits: self.explained_bits,
            score: score.map(|score| i128::from(score.sign) * hit.score),
        }
    }

    pub(super) fn expect<'a>(&'a self, case: usize, limits: &'a Limits) -> Expectation<'a> {
        let case = &self.cases.narrow[case];
        match self.goal {
            Some(_) => Expectation::any(&case.inputs, limits),
            None => Expectation::new(&case.inputs, &case.output, self.cases.prefix, limits),
        }
    }

    /// Whether a well-formed program solves the task in a phase, in exact arithmetic. A program that
    /// does also solves it in every later phase. Only reaching the limits can falsify the verdict.
    pub(super) fn solves(
        &self,
        tokens: &[Token],
        phase: u32,
        engine: &Engine,
        limits: &Limits,
    ) -> Result<Verdict> {
        let probability = (tokens.len() <= self.max_length).then(|| self.model.probability(tokens));
        let Some(probability) = probability.filter(|probability| probability.share(phase, 1, 1) > 0) else {
            return Ok(Verdict::Excluded);
        };
        let program = Program::new(self.machine.clone(), tokens.to_vec());
        let (routine, depth) = program.routine();
        let mut start = State::new(self.machine.tape, 16, &[]);
        let mut state = start.clone();
        let (mut steps, mut trial) = (
            Vec::with_capacity(self.budgets.len()),
            self.goal.as_ref().map(|goal| goal.trial(self.tolerance)),
        );
        for (place, budget) in Budget::all_exact(&self.budgets, &probability, phase).enumerate() {
            // Short runs never ask whether they are cancelled.
            if place % CASES_PER_LOOK == CASES_PER_LOOK - 1 && limits.are_reached() {
                return Ok(Verdict::Fails { case: place, stop: Stop::Cancelled });
            }
            let (stop, taken) = if let Some(case) = self.cases.narrow.get(place) {
                start.restart(&case.inputs);
                start.start_host(&self.machine, &case.inputs);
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
                let mut left = Steps::new(budget.saturating_sub(state.steps));
                let out = || expectation.last.unwrap_or_else(|| state.stack(1)[0]);
                let is_right = expectation.is_met(stop, &state, depth)
                    && trial.as_mut().is_none_or(|trial| trial.add(place, out(), &mut left));
                (
                    if left.are_overdrawn() { Stop::OutOfSteps } else { stop },
                    is_right.then(|| state.steps + left.spent()),
                )
            } else {
                self.steps_on_wide(place - self.cases.narrow.len(), &routine, depth, budget, limits)
            };
            let Some(taken) = taken else { return Ok(Verdict::Fails { case: place, stop }) };
            steps.push(taken);
        }
        if let Some(trial) = &mut trial {
            let case = steps.len() - 1;
            let mut left = Steps::new(self.budgets[case].exact(&probability, phase) - steps[case]);
            if !trial.finish(&mut left) {
                return Ok(Verdict::Fails {
                    case,
                    stop: if left.are_overdrawn() { Stop::OutOfSteps } else { Stop::Finished },
                });
            }
            steps[case] += left.spent();
        }
        let short_of_steps = |phase| {
            Budget::all_exact(&self.budgets, &probability, phase)
                .zip(&steps)
                .position(|(budget, &steps)| budget < steps)
        };
        let suffices = |phase| probability.share(phase, 1, 1) > 0 && short_of_steps(phase).is_none();
        let earliest = (probability.bits() as u32).saturating_sub(1);
        let phase = (earliest..phase).find(|&phase| suffices(phase)).unwrap_or(phase);
        let slowest_case = short_of_steps(phase.saturating_sub(1)).unwrap_or(0);
        Ok(Verdict::Solves(Hit {
            tokens: tokens.to_vec(),
            score: trial.map_or(0, |trial| trial.score),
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
