//! What every searching command needs around its work: the clock, Ctrl-C and a spinner.

use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use levin_jit::{Event, Observer, Options, Result};

use crate::options::SearchFlags;

pub struct Job {
    pub options: Options,
    start: Instant,
    bar: ProgressBar,
}

impl Job {
    /// Starts the clock. `seconds` is the command's own time limit, if it has one.
    pub fn start(flags: &SearchFlags, seconds: Option<f64>) -> Result<Self> {
        Ok(Self { start: Instant::now(), options: flags.options(seconds)?, bar: ProgressBar::new_spinner() })
    }

    pub fn elapsed(&self) -> Duration {
        self.start.elapsed()
    }

    /// Writes something while the spinner is out of the way.
    pub fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        self.bar.suspend(write)
    }

    /// Does some work in the time that is left, with its progress on standard error if that is a terminal.
    pub fn run<T>(&self, work: impl FnOnce(&Options) -> Result<T>) -> Result<T> {
        let time = self.options.time.map(|time| time.saturating_sub(self.start.elapsed()));
        let (mut options, bar) = (Options { time, ..self.options.clone() }, &self.bar);
        if !bar.is_hidden() {
            bar.reset();
            bar.set_style(
                ProgressStyle::with_template("{spinner} {elapsed}  {msg}").expect("the template is right"),
            );
            bar.enable_steady_tick(Duration::from_millis(100));
            let bar = bar.clone();
            let inner = options.observer.clone();
            options.observer = Observer::new(move |event| {
                let Event::Progress(progress) = event else { return bar.suspend(|| inner.show(event)) };
                bar.set_message(format!(
                    "phase 2^{}, {} programs tried",
                    progress.phase,
                    HumanCount(progress.candidates)
                ));
            });
        }
        let outcome = work(&options);
        bar.finish_and_clear();
        outcome
    }
}
