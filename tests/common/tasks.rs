//! Tasks and priors for tests of the search.

use std::num::NonZeroUsize;

use fastrand::Rng;
use levin_jit::{BigInt, Machine, Options, Prior, Program, Report, RunOptions, Search, Status, Task};

use super::random;

/// A task in a form that a test can check programs against.
#[derive(Debug, Clone)]
pub struct Examples {
    /// Inputs, and the values to print or leave.
    pub rows: Vec<(Vec<BigInt>, Vec<BigInt>)>,
    pub prefix: bool,
}

impl Examples {
    /// What a program does on some small inputs, if that makes a task.
    pub fn of(program: &Program, rng: &mut Rng, inputs: usize, rows: usize) -> Option<Self> {
        let mut examples = Self { rows: Vec::new(), prefix: false };
        for _ in 0..if inputs == 0 { 1 } else { rows } {
            let arguments: Vec<BigInt> = (0..inputs).map(|_| rng.u8(..10).into()).collect();
            let mut outcome =
                program.run(&arguments, &RunOptions { max_steps: 400, ..RunOptions::default() }).ok()?;
            examples.prefix =
                inputs == 0 && program.machine().prints() && (outcome.status != Status::Halted || rng.bool());
            outcome.output.truncate(if examples.prefix { 6 } else { usize::MAX });
            let fits =
                if inputs == 0 { (1..=6).contains(&outcome.output.len()) } else { outcome.output.len() == 1 };
            if !fits || outcome.status != Status::Halted && !examples.prefix {
                return None;
            }
            examples.rows.push((arguments, outcome.output));
        }
        Some(examples)
    }

    /// The task of a random program of about some length, if one can be found.
    pub fn random(rng: &mut Rng, machine: &Machine, inputs: usize, length: usize) -> Option<Self> {
        (0..300).find_map(|attempt| {
            let examples = Self::of(&random::program(rng, machine, length), rng, inputs, 6)?;
            let varies =
                examples.rows.iter().any(|row| row.1 != examples.rows[0].1) || examples.rows[0].1.len() > 1;
            (varies || attempt > 200).then_some(examples)
        })
    }

    pub fn task(&self) -> Task {
        match &self.rows[0] {
            (_, output) if self.prefix => Task::prefix(output.clone()),
            (inputs, output) if inputs.is_empty() => Task::output(output.clone()),
            _ => Task::examples(self.rows.iter().map(|(inputs, output)| (inputs.clone(), output[0].clone()))),
        }
    }
}

/// A table of one input.
pub fn table(inputs: impl IntoIterator<Item = i64>, function: impl Fn(i64) -> i64) -> Task {
    Task::examples(inputs.into_iter().map(|x| ([x], function(x))))
}

/// Rows of weights from 1 to 12, most of them low.
pub fn skewed_rows(rng: &mut Rng, machine: &Machine, rows: usize) -> Vec<Vec<u64>> {
    let mut weight = || if rng.u8(..3) == 0 { rng.u64(1..=12) } else { rng.u64(1..=2) };
    (0..rows).map(|_| machine.instruction_names().map(|_| weight()).collect()).collect()
}

pub fn address_prior(machine: &Machine, rows: &[Vec<u64>]) -> Prior {
    let names: Vec<_> = machine.instruction_names().collect();
    Prior::parse("test", &format!("format = 1\ninstructions = {names:?}\naddresses = {rows:?}")).unwrap()
}

/// A context prior that is fitted to a few random programs.
pub fn context_prior(rng: &mut Rng, machine: &Machine) -> Prior {
    let favourites: Vec<_> = (0..40).map(|_| random::program(rng, machine, 7)).collect();
    Prior::fit(machine, favourites.iter().cycle().take(2000))
}

/// A strict search on one thread, which only its last phase limits.
pub fn strict(max_phase: u32) -> Options {
    Options { strict: true, max_phase, time: None, threads: NonZeroUsize::new(1), ..Options::default() }
}

pub fn search(machine: &Machine, task: &Task, options: Options) -> Report {
    Search::new(machine, task, options).unwrap().run().unwrap()
}

/// The text of the answer, and its phase.
pub fn answer(machine: &Machine, task: &Task, options: Options) -> Option<(String, u32)> {
    let report = search(machine, task, options);
    report.solution.map(|solution| (solution.program.to_string(), report.phase))
}
