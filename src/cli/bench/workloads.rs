//! The workloads of `levin bench`. The criterion benchmarks use the same ones.

use std::num::NonZeroUsize;

use levin_jit::{
    Backend, BigInt, Machine, Options, Outcome, Prior, Program, Report, Result, RunOptions, Search, Task,
};

/// A strict search on one thread for a task with no short answer, so that every phase is run whole.
pub struct Phases {
    pub name: &'static str,
    machine: &'static str,
    uniform: bool,
    min_steps: Option<u64>,
    /// The interpreter takes some seconds to finish this one.
    pub phase: u32,
}

pub const PHASES: [Phases; 4] = [
    Phases { name: "int", machine: "int", uniform: false, min_steps: None, phase: 33 },
    Phases { name: "int, uniform prior", machine: "int", uniform: true, min_steps: None, phase: 43 },
    Phases { name: "bits32", machine: "bits32", uniform: false, min_steps: None, phase: 33 },
    Phases {
        name: "bf, floor of 100,000",
        machine: "bf",
        uniform: true,
        min_steps: Some(100_000),
        phase: 39,
    },
];

impl Phases {
    /// Runs all phases up to one, from nothing: building and compiling kernels is part of the work.
    pub fn run(&self, backend: Backend, max_phase: u32) -> Result<Report> {
        let machine = Machine::built_in(self.machine)?;
        let scrambled =
            |x: u32| x.wrapping_add(1).wrapping_mul(0x9E37_79B9).rotate_left(13).wrapping_mul(0x85EB_CA6B);
        let task = if machine.prints() {
            Task::prefix(*b"Levin")
        } else if machine.word().is_signed() {
            Task::examples((0..16).map(|x| ([x], scrambled(x) >> 12)))
        } else {
            Task::examples((0..16).map(|x| ([scrambled(x) >> x], scrambled(x + 16))))
        };
        let options = Options {
            prior: self.uniform.then(Prior::uniform),
            min_steps: self.min_steps,
            max_phase,
            time: None,
            strict: true,
            backend,
            threads: NonZeroUsize::new(1),
            ..Options::default()
        };
        Search::new(&machine, &task, options)?.run()
    }
}

/// A program that runs for some hundreds of millions of steps.
pub struct LongRun {
    pub name: &'static str,
    machine: &'static str,
    text: &'static str,
    pub argument: u32,
}

pub const LONG_RUNS: [LongRun; 8] = [
    LongRun {
        name: "squares modulo 7",
        machine: "int",
        text: "0 x times i i mul 7 mod add end",
        argument: 60_000_000,
    },
    LongRun {
        name: "Fibonacci modulo a prime",
        machine: "int",
        text: "0 1 x times swap over add 1000000007 mod end drop",
        argument: 50_000_000,
    },
    LongRun {
        name: "sum of gcds",
        machine: "int",
        text: "0 x times x i while swap over mod end drop add end",
        argument: 3_000_000,
    },
    LongRun {
        name: "digit sums",
        machine: "int",
        text: "0 x times i while swap over 10 mod add swap 10 div end drop end",
        argument: 5_000_000,
    },
    LongRun {
        name: "lattice points",
        machine: "int",
        text: "0 x times x times i i mul j j mul add x x mul le add end end",
        argument: 6000,
    },
    LongRun {
        name: "xorshift",
        machine: "bits32",
        text: "1 x times dup 13 shl xor dup 17 shr xor dup 5 shl xor end",
        argument: 40_000_000,
    },
    LongRun {
        name: "population counts",
        machine: "bits64",
        text: "0 x times i while dup 1 sub and swap 1 add swap end drop end",
        argument: 4_000_000,
    },
    LongRun { name: "nested counters", machine: "bf", text: ",[>-[>-[>--[>+>+<<--]<-]<-]<-]", argument: 6 },
];

impl LongRun {
    pub fn program(&self) -> Result<Program> {
        Program::parse(&Machine::built_in(self.machine)?, self.text)
    }
}

/// Runs a program. The JIT compiles it at once.
pub fn run(program: &Program, argument: u32, backend: Backend) -> Result<Outcome> {
    program.run(&[BigInt::from(argument)], &RunOptions { backend, compile_after: 0, ..RunOptions::default() })
}
