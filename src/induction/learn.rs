//! Adaptive Levin search: working through a set of tasks, with a prior that learns from each solution.

use super::Effort;
use crate::prior::Learner;
use crate::search::{Limits, Problem, Solver, Swept, on_deep_stack, schedule};
use crate::task::Cases;
use crate::{Adaptation, Ending, Event, Machine, Options, Prior, Progress, Result, Solution, Task};

/// After a solution, the other tasks still finish a phase that takes each fewer candidates than this,
/// since starting them all again would take longer.
const CHEAP_PHASE: u64 = 1 << 16;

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
    let mut learner = Learner::new(machine, options.prior.as_ref(), adaptation)?;
    let cases = tasks.iter().map(|task| Cases::new(task, machine)).collect::<Result<Vec<_>>>()?;
    let mut course = Course {
        machine,
        cases,
        limits: &limits,
        attempts: vec![Attempt::default(); tasks.len()],
        fallback: None,
    };
    let (mut prior, mut ending, mut phase) = (options.prior.clone(), Ending::Found, 0);
    while ending == Ending::Found && course.attempts.iter().any(|attempt| attempt.solution.is_none()) {
        let options = Options { prior, ..options.clone() };
        let solved;
        (solved, ending, phase) = on_deep_stack(|| course.solve_next(&options))?;
        for (task, solution) in solved {
            learner.add(&solution.program);
            options.observer.show(Event::Solved { task, solution: &solution });
            let rank = Some(course.attempts.iter().filter(|attempt| attempt.solution.is_some()).count());
            (course.attempts[task].solution, course.attempts[task].rank) = (Some(solution), rank);
        }
        prior = Some(learner.prior());
    }
    let Course { attempts, fallback, .. } = course;
    let candidates = attempts.iter().map(|attempt| attempt.candidates).sum();
    let ending =
        if attempts.iter().all(|attempt| attempt.solution.is_some()) { Ending::Found } else { ending };
    Ok(Learned {
        prior: learner.prior(),
        tasks: attempts,
        effort: Effort { ending, phase, candidates, elapsed: limits.elapsed(), fallback },
    })
}

struct Course<'a> {
    machine: &'a Machine,
    cases: Vec<Cases>,
    limits: &'a Limits,
    attempts: Vec<Attempt>,
    fallback: Option<String>,
}

/// Some tasks by their numbers, each with its solution.
type Solved = Vec<(usize, Solution)>;

impl Course<'_> {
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
        let mut solvers: Vec<_> =
            problems.iter().map(|problem| (Solver::new(problem, &each, self.limits), None)).collect();
        let mut candidates: u64 = self.attempts.iter().map(|attempt| attempt.candidates).sum();
        let (ending, phase) = schedule(&problems[0].model, options.max_phase, self.limits, |phase| {
            let mut is_found = false;
            for (solver, ending) in solvers.iter_mut().filter(|(_, ending)| ending.is_none()) {
                options.observer.tell(Progress { phase, candidates });
                let before = solver.candidates();
                *ending = solver.advance(phase)?.ending;
                candidates += solver.candidates() - before;
                is_found |= *ending == Some(Ending::Found);
                if is_found && solver.candidates() - before > CHEAP_PHASE || self.limits.ending().is_some() {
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
        let mut solved = Vec::new();
        for (task, (solver, own)) in open.into_iter().zip(solvers) {
            // An answer that a shortcut has only just proposed gets more phases, unless there are none.
            let keeps_answer = own == Some(Ending::Found) || ending != Ending::Found;
            let report = solver.report(ending, phase)?;
            self.attempts[task].candidates += report.candidates;
            self.attempts[task].steps += report.steps;
            self.fallback = self.fallback.take().or(report.fallback);
            solved.extend(report.solution.filter(|_| keeps_answer).map(|solution| (task, solution)));
        }
        Ok((solved, ending, phase))
    }
}
