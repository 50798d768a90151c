//! Adaptive Levin search: working through a set of tasks, with a prior that learns from each solution.

use std::sync::Mutex;

use super::Effort;
use crate::checkpoint::Round;
use crate::prior::Learner;
use crate::search::{Limits, Problem, Solver, Swept, on_deep_stack, schedule, share_out, with_checkpoint};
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

/// The search for one task under one prior.
struct Runner<'a> {
    solver: Solver<'a>,
    ending: Option<Ending>,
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
        let runner = |(problem, task)| {
            let solver = Solver::new(problem, &each, self.limits).in_role(&format!("task {task}"))?;
            Ok(Runner { solver, ending: None })
        };
        let mut runners = problems.iter().zip(&open).map(runner).collect::<Result<Vec<_>>>()?;
        let (ending, phase) = schedule(&problems[0].model, options.max_phase, self.limits, |phase| {
            self.advance(&mut runners, phase, problems[0].pace(phase) <= CHEAP_PACE, options)?;
            let is_exhausted = runners.iter().all(|runner| runner.ending.is_some());
            let found = runners.iter().filter_map(|runner| runner.ending).find(|&own| own == Ending::Found);
            Ok(Swept { ending: found.or(is_exhausted.then_some(Ending::Exhausted)), work: None })
        })?;
        let (mut solved, mut claims) = (Vec::new(), Vec::new());
        for ((task, problem), Runner { solver, ending: own }) in open.into_iter().zip(&problems).zip(runners)
        {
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

    /// Runs a phase of the tasks that have not ended: side by side if it is cheap, and else one after
    /// another on all threads, until one is solved.
    fn advance(&self, runners: &mut [Runner], phase: u32, is_cheap: bool, options: &Options) -> Result<()> {
        let tell = |runners: &[Runner]| {
            let spent = runners.iter().map(|runner| runner.solver.candidates());
            options
                .observer
                .tell(Progress { phase, candidates: spent.fold(self.candidates(), u64::saturating_add) });
        };
        if is_cheap && runners.len() > 1 {
            tell(runners);
            let jobs: Vec<_> =
                runners.iter_mut().filter(|runner| runner.ending.is_none()).map(Mutex::new).collect();
            let mut threads = vec![(); options.thread_count().min(jobs.len())];
            return share_out(
                &mut threads,
                &jobs,
                self.limits,
                || Ok(()),
                |(), job| {
                    let runner = &mut *job.lock().expect("each is locked once");
                    if self.limits.ending().is_none() {
                        runner.ending = runner.solver.advance_on_one_thread(phase)?.ending;
                    }
                    Ok(())
                },
            );
        }
        for place in 0..runners.len() {
            tell(runners);
            let Runner { solver, ending: ending @ None } = &mut runners[place] else { continue };
            *ending = solver.advance(phase)?.ending;
            if *ending == Some(Ending::Found) || self.limits.ending().is_some() {
                break;
            }
        }
        Ok(())
    }
}
