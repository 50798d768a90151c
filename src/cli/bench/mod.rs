//! `levin bench`

mod chart;
mod workloads;

use std::time::Instant;

use clap::Args;
use indicatif::ProgressBar;
use levin_jit::{Backend, Error, Result};
use serde::Serialize;

use self::workloads::{LONG_RUNS, PHASES, run};
use crate::{Exit, Failure, output};

const BACKENDS: [Backend; 2] = [Backend::Interpreter, Backend::Jit];
/// Compiling is timed this often, and the median counts.
const COMPILATIONS: usize = 201;

/// Time the JIT against the interpreter on this host, which takes about a minute
#[derive(Args)]
#[command(after_help = "Example:\n  levin bench --svg chart.svg")]
pub struct Arguments {
    /// Also draw the ratios as a chart
    #[arg(long, value_name = "FILE")]
    svg: Option<String>,
    /// Search so many phases further, and run 2^N times as long; below 0 is quicker
    #[arg(long, value_name = "N", default_value_t = 0, allow_hyphen_values = true, value_parser = clap::value_parser!(i32).range(-20..=4))]
    scale: i32,
}

/// One workload on both backends.
#[derive(Serialize)]
struct Comparison {
    name: String,
    /// Candidates, or steps.
    work: u64,
    interpreter_seconds: f64,
    jit_seconds: f64,
    ratio: f64,
}

#[derive(Serialize)]
struct Results {
    arch: &'static str,
    phases: Vec<Comparison>,
    long_runs: Vec<Comparison>,
    long_run_mean_ratio: f64,
    /// For the first of the long runs, which is a small loop.
    compile_seconds: f64,
    break_even_steps: u64,
}

/// Times a job that returns its amount of work, and why the JIT could not do it if it could not.
fn compare(name: String, job: impl Fn(Backend) -> Result<(u64, Option<String>)>) -> Result<Comparison> {
    let [interpreter, jit] = BACKENDS.map(|backend| {
        let start = Instant::now();
        match job(backend)? {
            (_, Some(reason)) => Err(Error::input(format!("there is no JIT to time: {reason}"))),
            (work, None) => Ok((work, start.elapsed().as_secs_f64())),
        }
    });
    let ((work, interpreter_seconds), (_, jit_seconds)) = (interpreter?, jit?);
    Ok(Comparison { name, work, interpreter_seconds, jit_seconds, ratio: interpreter_seconds / jit_seconds })
}

fn measure(scale: i32) -> Result<Results> {
    let bar = ProgressBar::new((PHASES.len() + LONG_RUNS.len()) as u64);
    let phases = bar.wrap_iter(PHASES.iter()).map(|workload| {
        let phase = workload.phase.saturating_add_signed(scale);
        compare(format!("{}, phase 2^{phase}", workload.name), |backend| {
            workload.run(backend, phase).map(|report| (report.candidates, report.fallback))
        })
    });
    let phases = phases.collect::<Result<_>>()?;
    let long_runs = bar.wrap_iter(LONG_RUNS.iter()).map(|workload| {
        let (program, argument) =
            (workload.program()?, (f64::from(workload.argument) * f64::from(scale).exp2()).ceil() as u32);
        compare(workload.name.into(), |backend| {
            run(&program, argument, backend).map(|outcome| (outcome.steps, outcome.fallback))
        })
    });
    let long_runs: Vec<_> = long_runs.collect::<Result<_>>()?;
    bar.finish_and_clear();

    let small = LONG_RUNS[0].program()?;
    let once = |_| {
        compare(String::new(), |backend| {
            run(&small, 1, backend).map(|outcome| (outcome.steps, outcome.fallback))
        })
    };
    let mut costs: Vec<_> = (0..COMPILATIONS)
        .map(|number| once(number).map(|both| both.jit_seconds - both.interpreter_seconds))
        .collect::<Result<_>>()?;
    costs.sort_by(f64::total_cmp);
    let compile_seconds = costs[COMPILATIONS / 2];
    let saved_per_step = (long_runs[0].interpreter_seconds - long_runs[0].jit_seconds + compile_seconds)
        / long_runs[0].work as f64;
    Ok(Results {
        arch: std::env::consts::ARCH,
        phases,
        long_run_mean_ratio: (long_runs.iter().map(|row| row.ratio.ln()).sum::<f64>()
            / long_runs.len() as f64)
            .exp(),
        long_runs,
        compile_seconds,
        break_even_steps: (compile_seconds / saved_per_step) as u64,
    })
}

fn table(title: &str, unit: &str, rows: &[Comparison]) -> String {
    let header = format!("{title:<36}{unit:>12}{:>13}{:>9}{:>7}\n", "interpreter", "JIT", "ratio");
    rows.iter().fold(header, |text, Comparison { name, work, interpreter_seconds, jit_seconds, ratio }| {
        text + &format!(
            "{name:<36}{:>12.2e}{interpreter_seconds:>11.3} s{jit_seconds:>7.3} s{ratio:>6.1}x\n",
            *work as f64
        )
    })
}

pub fn bench(arguments: &Arguments, json: bool) -> std::result::Result<Exit, Failure> {
    let results = measure(arguments.scale)?;
    if json {
        output::line(serde_json::json!(results))?;
    } else {
        output::line(table("Strict search, one thread", "candidates", &results.phases))?;
        output::line(table("Long runs, compile time included", "steps", &results.long_runs))?;
        output::line(format_args!(
            "Long runs are {:.1}x faster compiled (geometric mean).",
            results.long_run_mean_ratio
        ))?;
        let steps = output::counted(results.break_even_steps, "step");
        output::line(format_args!(
            "Compiling a small loop takes {:.0} µs, which pays after {steps}.",
            results.compile_seconds * 1e6
        ))?;
    }
    if let Some(path) = &arguments.svg {
        let chart = chart::draw(&[("Strict search", &results.phases), ("Long runs", &results.long_runs)]);
        std::fs::write(path, chart).map_err(|error| Error::input(error).in_file(path))?;
    }
    Ok(Exit::Done)
}
