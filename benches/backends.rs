//! The workloads of `levin bench` under criterion, and the interpreter beside a hand-written one.

#[path = "../src/cli/bench/workloads.rs"]
mod workloads;

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use levin_jit::{Backend, Machine, Options, Sampling, sample};
use workloads::{LONG_RUNS, PHASES, run};

const BACKENDS: [(&str, Backend); 2] = [("interpreter", Backend::Interpreter), ("jit", Backend::Jit)];

fn phases(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("phases");
    group.sampling_mode(SamplingMode::Flat);
    for workload in &PHASES {
        for (name, backend) in BACKENDS {
            group.bench_function(BenchmarkId::new(workload.name, name), |bencher| {
                bencher.iter(|| workload.run(backend, workload.phase).unwrap())
            });
        }
    }
}

fn long_runs(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("long runs");
    group.sampling_mode(SamplingMode::Flat);
    for workload in &LONG_RUNS {
        let program = workload.program().unwrap();
        group.throughput(Throughput::Elements(run(&program, workload.argument, Backend::Jit).unwrap().steps));
        for (name, backend) in BACKENDS {
            group.bench_function(BenchmarkId::new(workload.name, name), |bencher| {
                bencher.iter(|| run(&program, workload.argument, backend).unwrap())
            });
        }
    }
}

fn compiling(criterion: &mut Criterion) {
    let program = LONG_RUNS[0].program().unwrap();
    criterion.bench_function("compiling a small loop", |bencher| {
        bencher.iter(|| run(&program, 1, Backend::Jit).unwrap())
    });
}

fn sampling(criterion: &mut Criterion) {
    let (machine, sampling) =
        (Machine::built_in("bf").unwrap(), Sampling { count: 200_000, seed: 1, max_steps: 1000 });
    let options = Options { threads: Some(NonZeroUsize::MIN), ..Options::default() };
    criterion.benchmark_group("sampling").throughput(Throughput::Elements(sampling.count)).bench_function(
        "bf",
        |bencher| {
            bencher.iter(|| {
                sample(&machine, sampling, &options, |sample| black_box(sample).steps <= 1000).unwrap()
            })
        },
    );
}

#[derive(Clone, Copy)]
enum Word {
    Push(i64),
    Index,
    Add,
    Mul,
    Mod,
    Times,
    End,
}

/// A `match` loop for just the words of the first long run, with the same faults and step count.
fn hand_written(program: &[Word], budget: u64) -> Option<(i64, u64)> {
    let (mut stack, mut depth, mut top) = ([0i64; 16], 0, 0i64);
    let (mut next, mut steps, mut body, mut index, mut count) = (0, 0, 0, 0, 0);
    while let Some(&word) = program.get(next) {
        (next, steps) = (next + 1, steps + 1);
        let pushes = matches!(word, Word::Push(_) | Word::Index);
        let mut pop = || {
            depth -= 1;
            stack[depth % 16]
        };
        let value = match word {
            Word::Push(value) => value,
            Word::Index => index,
            Word::Add => pop().checked_add(top)?,
            Word::Mul => pop().checked_mul(top)?,
            Word::Mod => pop().checked_rem_euclid(top)?,
            Word::Times => {
                (body, index, count) = (next, 1, top);
                pop()
            }
            Word::End if index < count && steps < budget => {
                (next, index) = (body, index + 1);
                top
            }
            Word::End => top,
        };
        if pushes {
            stack[depth % 16] = top;
            depth += 1;
        }
        top = value;
    }
    Some((top, steps))
}

fn baseline(criterion: &mut Criterion) {
    use Word::*;
    let workload = &LONG_RUNS[0];
    let words = [Push(0), Push(workload.argument.into()), Times, Index, Index, Mul, Push(7), Mod, Add, End];
    let expected = run(&workload.program().unwrap(), workload.argument, Backend::Jit).unwrap();
    let (result, steps) = hand_written(&words, u64::MAX).unwrap();
    assert_eq!((vec![result.into()], steps), (expected.output, expected.steps));
    let mut group = criterion.benchmark_group("long runs");
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(steps));
    group.bench_function(BenchmarkId::new(workload.name, "hand-written match"), |bencher| {
        bencher.iter(|| hand_written(black_box(&words), black_box(u64::MAX)))
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200));
    targets = phases, long_runs, baseline, compiling, sampling
}
criterion_main!(benches);
