//! Levin's complexity of a string.

use std::num::NonZeroU64;

use num_bigint::BigInt;

use super::probability::check_length;
use super::{Effort, spelling};
use crate::error::refuse;
use crate::prior::BIT;
use crate::search::{Limits, Problem, Solver, Wanted, on_deep_stack};
use crate::task::Cases;
use crate::{Ending, Machine, Options, Program, Result, Task};

/// What is known of the Kt of a string.
#[derive(Debug, Clone)]
pub struct Complexity {
    /// That of the program: its bits plus the logarithm of its steps.
    pub kt: f64,
    /// No program has less. It is `kt` itself if that is proved.
    pub lower_bound: f64,
    /// Whether no program has less than `kt`.
    pub proved: bool,
    /// The witness.
    pub program: Program,
    /// `-log2` of its probability.
    pub bits: f64,
    /// The steps that it takes to print the string.
    pub steps: u64,
    /// How far the search went.
    pub effort: Effort,
}

/// The least Kt of a program that prints a string and halts, or if `prefix`, whose output starts with it.
/// The search is the textbook's, whatever the options say of `c`, the step floor and shortcuts. If a
/// limit ends it, the answer is an upper bound, at worst from the program that spells the string out.
///
/// ```
/// use levin_jit::{Machine, Options, complexity, parse_symbols};
///
/// let answer = complexity(&Machine::built_in("bf")?, &parse_symbols("12345678")?, true, &Options::default())?;
/// assert_eq!((answer.program.to_string().as_str(), answer.proved), ("+[.+]", true));
/// # Ok::<(), levin_jit::Error>(())
/// ```
pub fn complexity(
    machine: &Machine,
    string: &[BigInt],
    prefix: bool,
    options: &Options,
) -> Result<Complexity> {
    check_length(string)?;
    let mut options =
        Options { c: Some(NonZeroU64::MIN), min_steps: Some(0), strict: true, ..options.clone() };
    let limits = Limits::new(&options);
    let task = if prefix { Task::prefix(string.to_vec()) } else { Task::output(string.to_vec()) };
    let mut problem = Problem::new(machine, Cases::new(&task, machine)?, &options)?;
    problem.wanted = Wanted::LeastKt;

    let spelled =
        spelling::spell(&problem.machine, &problem.cases.narrow[0].output).map(|(tokens, steps)| {
            (problem.model.bits(&tokens), steps, Program::new(problem.machine.clone(), tokens))
        });
    let kt = |&(bits, steps, _): &(f64, u64, Program)| bits + (steps as f64).log2();
    let spelled = spelled.filter(|spelled| kt(spelled).is_finite());
    options.max_phase =
        spelled.iter().fold(options.max_phase, |last, spelled| last.min(kt(spelled) as u32 + 1));
    let report = on_deep_stack(|| Solver::new(&problem, &options, &limits).run())?;
    let is_first = report.solution.as_ref().is_some_and(|solution| solution.first_in_order);
    let found = report.solution.map(|solution| (solution.bits, solution.steps.max(1), solution.program));
    let Some(best) =
        found.into_iter().chain(spelled).reduce(|a, b| if kt(&b) < kt(&a) - 1e-9 { b } else { a })
    else {
        refuse!(
            "no program of `{}` was found that prints the string, not even by spelling it out",
            machine.name()
        );
    };

    // A phase that was cut short proves nothing, and none says anything of programs that are too long.
    let searched = match report.ending {
        _ if is_first => f64::INFINITY,
        Ending::Exhausted => f64::INFINITY,
        _ => report.finished.into(),
    };
    let too_long = (options.max_length + 1) as f64 * f64::from(problem.model.cheapest()) / f64::from(BIT);
    let lower_bound = kt(&best).min(searched).min(too_long);
    Ok(Complexity {
        kt: kt(&best),
        lower_bound,
        proved: lower_bound == kt(&best),
        bits: best.0,
        steps: best.1,
        program: best.2,
        effort: Effort {
            ending: report.ending,
            phase: report.phase,
            candidates: report.candidates,
            elapsed: report.elapsed,
            fallback: report.fallback,
        },
    })
}
