//! Choosing between the interpreter and compiled code, and checking one against the other.

use std::fmt::Debug;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::jit::{self, Jit};
use super::kernel::{Frame, GROUP, Kernel};
use super::tier::Tier;
use super::{Backend, Run, State, Stop, Streams};
use crate::hash::mix;
use crate::ir::{Code, FIRST_TEMPORARY};
use crate::machine::Word;
use crate::{Error, Result};

/// A routine runs this many steps more before it is compiled, for each of its operations.
const ROUTINE_COST: u64 = 2000;
/// Compiling a kernel takes as long as interpreting so many operations, and so many for each of its own.
const KERNEL_COST: (u64, u64) = (40_000, 300);
/// Cranelift's time grows faster than its input, so larger or deeper code stays on the interpreter.
const MAX_COMPILED: usize = 100_000;
const MAX_NESTING: i32 = 400;
/// By default, one in this many runs of compiled kernels is replayed on the interpreter.
const REPLAY_PERIOD: u32 = 1024;
/// Compiled code takes whole pages, and its module takes some memory too.
const CODE_OVERHEAD: usize = 6 << 10;

/// Changes code on its way to the JIT, or refuses it.
#[cfg(test)]
pub(crate) type Sabotage = fn(&mut Code) -> std::result::Result<(), String>;

/// Code with loops, which is compiled once it has run for long enough.
pub(crate) struct Routine {
    pub code: Code,
    /// The depth of the stack before it and after it.
    depths: (usize, usize),
    tier: Tier<jit::Routine>,
}

impl Routine {
    pub fn new(code: Code, depth_before: usize, depth_after: usize) -> Self {
        Self { code, depths: (depth_before, depth_after), tier: Tier::default() }
    }

    /// The memory that the routine takes, its compiled code included.
    pub fn bytes(&self) -> usize {
        let native = self.tier.native().map_or(0, |native| native.bytes() + CODE_OVERHEAD);
        size_of::<Self>() + 2 * size_of_val(&*self.code.insts) + size_of_val(&*self.code.excursions) + native
    }
}

/// Runs code for one machine, on any number of threads.
pub(crate) struct Engine {
    word: Word,
    backend: Backend,
    compile_after: u64,
    /// Made on first use: most searches end before they compile anything.
    jit: OnceLock<Option<Jit>>,
    fallback: OnceLock<String>,
    /// The memory that compiled kernels may still take.
    room: AtomicUsize,
    /// Lets a test make the JIT translate wrongly, or fail.
    #[cfg(test)]
    pub sabotage: Option<Sabotage>,
}

impl Engine {
    pub fn new(word: Word, backend: Backend, compile_after: u64, room: usize) -> Self {
        Self {
            word,
            backend,
            compile_after,
            jit: OnceLock::new(),
            fallback: OnceLock::new(),
            room: room.into(),
            #[cfg(test)]
            sabotage: None,
        }
    }

    /// An engine with the same settings, for routines alone.
    pub fn another(&self) -> Self {
        Self::new(self.word, self.backend, self.compile_after, 0)
    }

    /// An engine that compiles nothing.
    pub fn interpreting(word: Word) -> Self {
        Self::new(word, Backend::Interpreter, u64::MAX, 0)
    }

    /// Why the interpreter stands in for the JIT, if it does.
    pub fn fallback(&self) -> Option<&str> {
        self.fallback.get().map(String::as_str)
    }

    /// Whether the user asked for every candidate to be compiled by itself.
    pub fn compiles_everything(&self) -> bool {
        self.compile_after == 0 && self.backend != Backend::Interpreter
    }

    /// Evaluates at least the first `count` candidates of a kernel.
    #[inline]
    pub fn evaluate(&self, kernel: &Kernel, frame: &mut Frame, count: usize) -> Result<()> {
        let Some(native) = kernel.tier.native() else {
            self.interpret_kernel(kernel, frame, count);
            return Ok(());
        };
        frame.unchecked += 1;
        if frame.unchecked < REPLAY_PERIOD && self.backend != Backend::Both {
            native.call(&mut frame.registers, count);
            return Ok(());
        }
        self.replay(kernel, native, frame, count.next_multiple_of(GROUP))
    }

    fn interpret_kernel(&self, kernel: &Kernel, frame: &mut Frame, count: usize) {
        kernel.interpret(self.word, frame, count);
        let threshold = self.threshold(&kernel.code, KERNEL_COST);
        if self.backend != Backend::Interpreter && kernel.tier.until(threshold).is_some() {
            kernel.tier.warm(kernel.end(count) as u64, threshold, || {
                let has_room = self.room.load(Relaxed) > 0;
                let native = has_room.then(|| {
                    self.compile(&kernel.code, |jit, code| jit.kernel(self.word, &code.insts, &kernel.ends))
                })??;
                self.room
                    .update(Relaxed, Relaxed, |room| room.saturating_sub(native.bytes() + CODE_OVERHEAD));
                Some(native)
            });
        }
    }

    #[cold]
    fn replay(&self, kernel: &Kernel, native: &jit::Kernel, frame: &mut Frame, count: usize) -> Result<()> {
        frame.unchecked = 0;
        let mut outputs: Vec<_> = kernel.outputs(count).map(|reg| (reg, frame.registers[reg])).collect();
        outputs.sort_unstable();
        outputs.dedup();
        native.call(&mut frame.registers, count);
        for (reg, value) in &mut outputs {
            std::mem::swap(value, &mut frame.registers[*reg]);
        }
        kernel.interpret(self.word, frame, count);
        let Some(&(reg, compiled)) = outputs.iter().find(|&&(reg, value)| frame.registers[reg] != value)
        else {
            return Ok(());
        };
        let writes = |&(mut inst): &crate::ir::Inst| inst.result().is_some_and(|to| usize::from(*to) == reg);
        let last = kernel.code.insts.iter().rposition(writes).unwrap_or_default();
        let code = &kernel.code.insts[last.saturating_sub(15)..=last];
        let registers = &frame.registers[..FIRST_TEMPORARY.into()];
        Err(self.disagreement(code, registers, (reg, compiled), (reg, frame.registers[reg])))
    }

    /// Compiles a routine now, if this engine compiles everything.
    #[inline]
    pub fn prepare(&self, routine: &Routine) {
        if self.compiles_everything() {
            routine.tier.force(|| self.compile_routine(routine));
        }
    }

    /// Runs a routine from `start` and leaves the outcome in `state`. It never stops as `Outgrown`.
    pub fn run(
        &self,
        routine: &Routine,
        start: &State,
        state: &mut State,
        budget: u64,
        streams: &mut impl Streams,
    ) -> Result<Stop> {
        self.prepare(routine);
        let threshold = self.threshold(&routine.code, (u64::MAX, ROUTINE_COST));
        let mut wider = 0;
        loop {
            state.copy_from(start, routine.depths.0);
            state.widen(wider);
            let run = Run::whole(&routine.code, budget);
            let stop = match (routine.tier.native(), routine.tier.until(threshold)) {
                (Some(native), _) if self.backend == Backend::Both => {
                    self.compare(routine, native, state, budget, streams)?
                }
                (Some(native), _) => run.call(native, state, streams),
                (None, Some(left)) if self.backend != Backend::Interpreter => {
                    // Starting again compiled wastes at most what compiling costs.
                    let trial = budget.min(start.steps.saturating_add(left).saturating_add(1));
                    let stop = Run { budget: trial, ..run }.interpret_whole(self.word, state, streams);
                    let work = state.steps.saturating_sub(start.steps);
                    routine.tier.warm(work, threshold, || self.compile_routine(routine));
                    if stop == Stop::OutOfSteps && trial < budget {
                        continue;
                    }
                    stop
                }
                (None, _) => run.interpret_whole(self.word, state, streams),
            };
            if stop != Stop::Outgrown {
                return Ok(stop);
            }
            wider = 4 * state.width();
        }
    }

    /// An engine like this one that runs every routine on both backends.
    pub fn judge(&self) -> Self {
        let judge = Self::new(self.word, Backend::Both, 0, 0);
        #[cfg(test)]
        let judge = Self { sabotage: self.sabotage, ..judge };
        judge
    }

    #[cold]
    fn compare(
        &self,
        routine: &Routine,
        native: &jit::Routine,
        state: &mut State,
        budget: u64,
        streams: &mut impl Streams,
    ) -> Result<Stop> {
        let (run, start) = (Run::whole(&routine.code, budget), state.clone());
        let [compiled, interpreted] = [Some(native), None].map(|native| {
            state.copy_from(&start, routine.depths.0);
            let mut digest = Digest { streams, printed: 0 };
            let stop = match native {
                Some(native) => run.call(native, state, &mut digest),
                None => run.interpret_whole(self.word, state, &mut digest),
            };
            let depth = match stop {
                Stop::Finished => Some(routine.depths.1),
                Stop::Halted(depth) => Some(depth.into()),
                _ => None,
            };
            let tape = || {
                state.marks().fold(state.displacement() as u64, |hash, (cell, &value)| {
                    mix(mix(hash, cell as u64), value)
                })
            };
            let stack = depth.map(|depth| state.stack(depth).to_vec());
            Observed {
                stop,
                steps: state.steps,
                printed: (state.printed, digest.printed),
                stack,
                tape: depth.map(|_| tape()),
                host: state.host_fingerprint(),
            }
        });
        if [compiled.stop, interpreted.stop].contains(&Stop::Cancelled) {
            Ok(Stop::Cancelled)
        } else if compiled == interpreted {
            Ok(interpreted.stop)
        } else {
            let code = &routine.code.insts[..routine.code.insts.len().min(64)];
            Err(self.disagreement(code, &start.registers[..FIRST_TEMPORARY.into()], compiled, interpreted))
        }
    }

    /// The work after which code is compiled. A low `compile_after` lowers both parts of it.
    fn threshold(&self, code: &Code, (fixed, each): (u64, u64)) -> u64 {
        fixed
            .min(self.compile_after)
            .saturating_add(each.min(self.compile_after / 16) * code.insts.len() as u64)
    }

    fn compile_routine(&self, routine: &Routine) -> Option<jit::Routine> {
        self.compile(&routine.code, |jit, code| jit.routine(self.word, code))
    }

    fn compile<T>(
        &self,
        code: &Code,
        translate: impl FnOnce(&Jit, &Code) -> std::result::Result<T, String>,
    ) -> Option<T> {
        if code.insts.len() > MAX_COMPILED || code.nesting() > MAX_NESTING || self.fallback.get().is_some() {
            return None;
        }
        let fall_back = |reason| _ = self.fallback.set(reason);
        let jit = self.jit.get_or_init(|| Jit::new().map_err(fall_back).ok()).as_ref()?;
        #[cfg(test)]
        if let Some(sabotage) = self.sabotage {
            let mut code = code.clone();
            return sabotage(&mut code).and_then(|()| translate(jit, &code)).map_err(fall_back).ok();
        }
        translate(jit, code).map_err(fall_back).ok()
    }

    fn disagreement<T: Debug>(
        &self,
        code: impl Debug,
        registers: &[u64],
        compiled: T,
        interpreted: T,
    ) -> Error {
        Error::Disagreement(format!(
            "host: {}\nword: {}\ncode: {code:?}\nregisters: {registers:?}\njit: {compiled:?}\ninterpreter: {interpreted:?}",
            std::env::consts::ARCH,
            self.word,
        ))
    }
}

/// All that two backends must agree on. Printed values, the tape and the host are compared by their hashes.
#[derive(Debug, PartialEq)]
struct Observed {
    stop: Stop,
    steps: u64,
    printed: (usize, u64),
    stack: Option<Vec<u64>>,
    tape: Option<u64>,
    host: u64,
}

struct Digest<'a, S> {
    streams: &'a mut S,
    printed: u64,
}

impl<S: Streams> Streams for Digest<'_, S> {
    fn print(&mut self, earlier: usize, value: u64) -> bool {
        self.printed = mix(self.printed, value);
        self.streams.print(earlier, value)
    }

    fn read(&mut self, earlier: usize) -> u64 {
        self.streams.read(earlier)
    }

    fn input(&mut self, number: usize) -> u64 {
        self.streams.input(number)
    }

    fn cancelled(&mut self) -> bool {
        self.streams.cancelled()
    }
}
