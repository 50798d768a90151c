//! Adaptive Levin search: working through a set of tasks, with a prior that learns from each solution.

use super::Effort;
use crate::checkpoint::Round;
use crate::prior::Learner;
use crate::search::{Limits, Problem, Solver, Swept, on_deep_stack, schedule, with_checkpoint};
use crate::task::Cases;
use crate::{
    Adaptation, Checkpoint, Ending, Event, Machine, Options, Prior, Progress, Result, Shard, Solution, Task,
};

/// After a solution, the other tasks still finish a phase up to this pace, since starting them all
/// again would take longer.
const CHEAP_PACE: f64 = 21.0;

/// What came of [`learn`].
#[derive(Debug, Clone)]
pub struct Learned {
    /// The prior after the last solution. It displays as a prior file.
    pub prior: Prior,
    /// One for each task, in their order.
    pub tasks: Vec<Attempt>,
    /// The totals. It ends as found if every task is solved.
    pub effort: Effort,
}

/// What was done on one task, under all priors together.
#[derive(Debug, Clone, Default)]
pub struct Attempt {
    /// The answer, priced by the prior under which it was found.
    pub solution: Option<Solution>,
    /// How many other tasks were solved before it, if it is solved.
    pub rank: Option<usize>,
    /// As in a [`Report`](crate::Report).
    pub candidates: u64,
    /// Likewise.
    pub steps: u64,
}

/// Searches for all tasks side by side, doubling their budgets phase by phase, so that the easiest is
/// solved first. Then it adapts the prior, and starts the others again. Each solution is shown to the observer.
///
/// ```
/// use levin_jit::{Adaptation, Machine, Options, Task, learn};
///
/// let sums = |power| Task::examples((0..10).map(|n: i64| ([n], (1..=n).map(|i| i.pow(power)).sum())));
/// let learned = learn(&Machine::built_in("int")?, &[sums(3), sums(2)], Adaptation::Contexts, &Options::default())?;
/// assert!(learned.tasks.iter().all(|attempt| attempt.solution.is_some()));
/// assert!(learned.prior.to_string().starts_with("format = 1"));
/// # Ok::<(), levin_jit::Error>(())
/// ```
pub fn learn(
    machine: &Machine,
    tasks: &[Task],
    adaptation: Adaptation,
    options: &Options,
) -> Result<Learned> {
    let limits = Limits::new(options);
    let learner = Learner::new(machine, options.prior.as_ref(), adaptation)?;
    let cases = tasks.iter().map(|task| Cases::new(task, machine)).collect::<Result<Vec<_>>>()?;
    let course = Course {
        machine,
        cases,
        limits: &limits,
        learner,
        attempts: vec![Attempt::default(); tasks.len()],
        fallback: None,
    };
    let subject = || {
        let rule = match adaptation {
            Adaptation::Contexts => "contexts".into(),
            Adaptation::Addresses { rate } => format!("addresses {rate}"),
        };
        tasks.iter().fold(format!("learn {rule}"), |text, task| text + "\n\n" + &task.identity())
    };
    let options = Options { shard: Shard::default(), new_phases: None, ..options.clone() };
    with_checkpoint(machine, subject, &options, &limits, |options| on_deep_stack(|| course.run(options)))
}

struct Course<'a> {
    machine: &'a Machine,
    cases: Vec<Cases>,
    limits: &'a Limits,
    learner: Learner,
    attempts: Vec<Attempt>,
    fallback: Option<String>,
}

/// Some tasks by their numbers, each with its solution.
type Solved = Vec<(usize, Solution)>;

impl Course<'_> {
    fn run(mut self, options: &Options) -> Result<Learned> {
        let rounds = options.checkpoint.iter().flat_map(|checkpoint| {
            checkpoint
                .edit(|contents| contents.rounds.clone())
                .into_iter()
                .map(move |round| (round, checkpoint))
        });
        let (mut rounds, mut prior, mut ending, mut phase) =
            (rounds.fuse(), options.prior.clone(), Ending::Found, 0);
        while ending == Ending::Found && !self.is_over() {
            let options = Options { prior, ..options.clone() };
            let solved;
            (solved, ending, phase) = match rounds.next() {
                Some((round, checkpoint)) => self.recall(&round, checkpoint, &options)?,
                None => self.solve_next(&options)?,
            };
            for (task, solution) in solved {
                self.learner.add(&solution.program);
                options.observer.show(Event::Solved { task, solution: &solution });
                let rank = Some(self.attempts.iter().filter(|attempt| attempt.solution.is_some()).count());
                (self.attempts[task].solution, self.attempts[task].rank) = (Some(solution), rank);
            }
            prior = Some(self.learner.prior());
        }
        let effort = Effort {
            ending: if self.is_over() { Ending::Found } else { ending },
            phase,
            candidates: self.candidates(),
            elapsed: self.limits.elapsed(),
            fallback: self.fallback,
        };
        Ok(Learned { prior: self.learner.prior(), tasks: self.attempts, effort })
    }

    fn is_over(&self) -> bool {
        self.attempts.iter().all(|attempt| attempt.solution.is_some())
    }

    fn candidates(&self) -> u64 {
        self.attempts.iter().fold(0, |sum, attempt| sum.saturating_add(attempt.candidates))
    }

    /// Takes from a checkpoint what [`solve_next`](Self::solve_next) came to.
    fn recall(
        &mut self,
        round: &Round,
        checkpoint: &Checkpoint,
        options: &Options,
    ) -> Result<(Solved, Ending, u32)> {
        let mut solved = Vec::new();
        for (task, claim, first_in_order) in &round.solved {
            let Some(cases) = self.cases.get(*task) else {
                return Err(checkpoint.damaged("it has too many tasks"));
            };
            let problem = Problem::new(self.machine, cases.clone(), options)?;
            let hit = problem.verify(claim, checkpoint, self.limits)?;
            solved.extend(hit.map(|hit| (*task, problem.solution(&hit, *first_in_order))));
        }
        for (attempt, &[candidates, steps]) in self.attempts.iter_mut().zip(&round.spent) {
            (attempt.candidates, attempt.steps) = (candidates, steps);
        }
        Ok((solved, self.limits.ending().unwrap_or(Ending::Found), round.phase))
    }

    /// Searches for the open tasks until one is solved. Returns that, and why and where the phases ended.
    fn solve_next(&mut self, options: &Options) -> Result<(Solved, Ending, u32)> {
        let open: Vec<_> =
            (0..self.cases.len()).filter(|&task| self.attempts[task].solution.is_none()).collect();
        let each =
            Options { memory: options.memory / open.len(), observer: Default::default(), ..options.clone() };
        let problems = open
            .iter()
            .map(|&task| Problem::new(self.machine, self.cases[task].clone(), &each))
            .collect::<Result<Vec<_>>>()?;
        let solver = |(problem, task)| {
            Ok((Solver::new(problem, &each, self.limits).in_role(&format!("task {task}"))?, None))
        };
        let mut solvers = problems.iter().zip(&open).map(solver).collect::<Result<Vec<_>>>()?;
        let mut candidates = self.candidates();
        let (ending, phase) = schedule(&problems[0].model, options.max_phase, self.limits, |phase| {
            let mut is_found = false;
            for (solver, ending) in solvers.iter_mut().filter(|(_, ending)| ending.is_none()) {
                options.observer.tell(Progress { phase, candidates });
                let before = solver.candidates();
                *ending = solver.advance(phase)?.ending;
                candidates = candidates.saturating_add(solver.candidates() - before);
                is_found |= *ending == Some(Ending::Found);
                if is_found && problems[0].pace(phase) > CHEAP_PACE || self.limits.ending().is_some() {
                    break;
                }
            }
            let is_exhausted = solvers.iter().all(|(_, ending)| ending.is_some());
            Ok(Swept {
                ending: if is_found {
                    Some(Ending::Found)
                } else {
                    is_exhausted.then_some(Ending::Exhausted)
                },
                work: None,
            })
        })?;
        let (mut solved, mut claims) = (Vec::new(), Vec::new());
        for ((task, problem), (solver, own)) in open.into_iter().zip(&problems).zip(solvers) {
            // An answer that a shortcut has only just proposed gets more phases, unless there are none.
            let keeps_answer = own == Some(Ending::Found) || ending != Ending::Found;
            let report = solver.report(ending, phase)?;
            let attempt = &mut self.attempts[task];
            attempt.candidates = attempt.candidates.saturating_add(report.candidates);
            attempt.steps = attempt.steps.saturating_add(report.steps);
            self.fallback = self.fallback.take().or(report.fallback);
            if let Some(solution) = report.solution.filter(|_| keeps_answer) {
                claims.push((
                    task,
                    problem.claim(solution.program.tokens(), solution.phase),
                    solution.first_in_order,
                ));
                solved.push((task, solution));
            }
        }
        if let Some(checkpoint) = options.checkpoint.as_ref().filter(|_| ending == Ending::Found) {
            let spent = self.attempts.iter().map(|attempt| [attempt.candidates, attempt.steps]).collect();
            checkpoint.edit(|contents| {
                contents.rounds.push(Round { phase, solved: claims, spent });
                contents.ledgers.clear();
            });
        }
        Ok((solved, ending, phase))
    }
}
