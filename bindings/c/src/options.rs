//! The options of a search.

use std::ffi::{c_char, c_void};
use std::num::NonZero;
use std::ptr::{null, null_mut};
use std::time::Duration;

use levin_jit::{Backend, Checkpoint, Error, Event, Observer, Options, Prior, Result};

use crate::arguments::{User, optional_text};
use crate::cancel::{LevinCancel, flag};

/// Is told now and then that the phase 2^`phase` is running, and how many programs have been tried.
/// It is called from any thread of the search, and from several at once.
pub type LevinProgress = Option<unsafe extern "C" fn(user: *mut c_void, phase: u32, candidates: u64)>;

/// How to search. Start from `levin_options_default`.
#[repr(C)]
pub struct LevinOptions<'a> {
    /// A built-in prior or a prior file. NULL is the machine's own.
    prior: *const c_char,
    /// In the phase 2^K, a program of probability P gets P * 2^K / c steps. Zero is the machine's own.
    c: u64,
    /// The step floor on the first row. A negative one is the machine's own.
    min_steps: i64,
    /// The most instructions in a program.
    max_length: usize,
    /// K of the last phase to run.
    max_phase: u32,
    /// When to give up. It may be INFINITY.
    seconds: f64,
    /// Turns shortcuts off, so that the answer is the first in Levin order.
    strict: bool,
    /// "jit", "interpreter" or "both". NULL is "jit".
    backend: *const c_char,
    /// Zero is one for each core.
    threads: usize,
    /// The bytes that tables and generated code may take.
    memory: usize,
    /// A file that the search resumes from, if it exists, and saves to about once a second. It may be
    /// NULL. A checkpoint cannot tell one callback from another.
    checkpoint: *const c_char,
    /// Stops the search. It may be NULL.
    cancel: Option<&'a LevinCancel>,
    /// It may be NULL.
    progress: LevinProgress,
    /// Is passed to `progress`.
    user: *mut c_void,
}

/// The options that NULL stands for. They give up after a minute.
#[unsafe(no_mangle)]
pub extern "C" fn levin_options_default() -> LevinOptions<'static> {
    let Options { max_length, max_phase, time, strict, memory, .. } = Options::default();
    LevinOptions {
        prior: null(),
        c: 0,
        min_steps: -1,
        max_length,
        max_phase,
        seconds: time.map_or(f64::INFINITY, |time| time.as_secs_f64()),
        strict,
        backend: null(),
        threads: 0,
        memory,
        checkpoint: null(),
        cancel: None,
        progress: None,
        user: null_mut(),
    }
}

impl LevinOptions<'_> {
    /// # Safety
    /// Each text is one or is null, and `progress` may be called on `user` while the result lives.
    pub unsafe fn read(&self) -> Result<Options> {
        if self.seconds.is_nan() || self.seconds < 0.0 {
            return Err(Error::input(format!("`seconds` is {}, and must be zero or more", self.seconds)));
        }
        // SAFETY: the caller promises text.
        let (prior, checkpoint, backend) = unsafe {
            (
                optional_text("prior", self.prior)?,
                optional_text("checkpoint", self.checkpoint)?,
                backend(self.backend)?,
            )
        };
        let user = User::new(self.user);
        let observer = self.progress.map(|progress| {
            Observer::new(move |event| {
                if let Event::Progress(now) = event {
                    // SAFETY: the caller vouches for `progress` and `user`.
                    unsafe { progress(user.pointer(), now.phase, now.candidates) }
                }
            })
        });
        Ok(Options {
            prior: prior.map(Prior::open).transpose()?,
            c: NonZero::new(self.c),
            min_steps: self.min_steps.try_into().ok(),
            max_length: self.max_length,
            max_phase: self.max_phase,
            time: Duration::try_from_secs_f64(self.seconds).ok(),
            strict: self.strict,
            backend,
            threads: NonZero::new(self.threads),
            memory: self.memory,
            checkpoint: checkpoint.map(Checkpoint::open).transpose()?,
            cancel: flag(self.cancel),
            observer: observer.unwrap_or_default(),
            ..Options::default()
        })
    }
}

/// # Safety
/// `name` is text or null.
pub unsafe fn backend(name: *const c_char) -> Result<Backend> {
    // SAFETY: the contract is the same.
    unsafe { optional_text("backend", name) }?.map_or(Ok(Backend::default()), str::parse)
}
