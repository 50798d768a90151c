//! Hosts: instructions that call an embedder's functions on the embedder's state.

use std::hash::Hash;
use std::sync::Arc;

use super::file::check_name;
use super::host_state::{HostState, Starter};
use super::{Action, Control, Effect, Expr, Instruction, MAX_INPUTS, MAX_INSTRUCTIONS, Machine};
use super::{Spelling, parse_integer};
use crate::error::refuse;
use crate::hash::fingerprint;
use crate::{Error, Result};

/// The most values that a call takes.
pub(crate) const MAX_OPERANDS: usize = 3;

type Start<S> = dyn Fn(&[i64]) -> S + Send + Sync;
type Function<S> = dyn Fn(&mut S, &[i64]) -> Reply + Send + Sync;

/// Instructions that call your own functions on a state of your own, for [`Machine::with_host`].
///
/// A search clones the state to backtrack, and repeats runs at will. So a function must depend on
/// nothing but the state and its operands, and change nothing but the state. If it panics, the
/// search or run stops and the panic goes on in its caller.
///
/// ```
/// use levin_jit::{Host, Machine, Options, Prior, Reply, Search, Task};
///
/// let arrive = |number: i64| if number == 100 { Reply::solved() } else { Reply::done() };
/// let host = Host::new(|inputs| inputs[0])
///     .instruction("triple", 0, 0, move |number, _| {
///         *number = number.saturating_mul(3);
///         arrive(*number)
///     })
///     .instruction("raise", 1, 0, move |number, operands| {
///         *number = number.saturating_add(operands[0]);
///         arrive(*number).taking(operands[0].unsigned_abs())
///     })
///     .hashed();
/// let machine = Machine::built_in("int")?.only(&["1", "2"])?.with_host(host)?;
///
/// let options = Options { prior: Some(Prior::uniform()), ..Options::default() };
/// let report = Search::new(&machine, &Task::goal([[11]]), options)?.run()?;
/// let program = report.solution.expect("100 is near").program;
/// assert_eq!(program.to_string(), "1 triple triple raise");
/// let (outcome, number) = program.run_for_state::<i64>(&[11.into()], &Default::default())?;
/// assert_eq!((outcome.steps, number), (5, 100));
/// # Ok::<(), levin_jit::Error>(())
/// ```
pub struct Host<S> {
    pub(super) start: Box<Start<S>>,
    pub(super) calls: Vec<Call<S>>,
    pub(super) hash: Option<fn(&S) -> u64>,
}

/// One instruction of a host.
pub(super) struct Call<S> {
    name: String,
    pub pops: usize,
    pushes: usize,
    pub function: Box<Function<S>>,
}

impl<S: Clone + Send + Sync + 'static> Host<S> {
    /// A host without instructions. `start` makes the state that a run starts in from its inputs.
    pub fn new(start: impl Fn(&[i64]) -> S + Send + Sync + 'static) -> Self {
        Self { start: Box::new(start), calls: Vec::new(), hash: None }
    }

    /// Adds an instruction that pops 0 to 3 operands, deepest first, and pushes 0 or 1 results.
    #[must_use]
    pub fn instruction(
        mut self,
        name: impl Into<String>,
        pops: usize,
        pushes: usize,
        function: impl Fn(&mut S, &[i64]) -> Reply + Send + Sync + 'static,
    ) -> Self {
        self.calls.push(Call { name: name.into(), pops, pushes, function: Box::new(function) });
        self
    }

    /// Lets a search take states with the same hash as equal, which can make it far faster. The hash
    /// must cover all that a later reply can depend on. Without this, only the same calls in the same
    /// order are known to lead to the same state.
    #[must_use]
    pub fn hashed(self) -> Self
    where
        S: Hash,
    {
        Self { hash: Some(fingerprint), ..self }
    }
}

/// What a host's function answers: how the run goes on, and the steps that the call took.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Reply {
    pub(crate) next: Next,
    pub(crate) steps: u64,
}

/// What follows a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Next {
    GoOn(u64),
    Fault,
    Solved,
}

impl Reply {
    /// The run goes on. An instruction that has a result pushes 0.
    pub const fn done() -> Self {
        Self::value(0)
    }

    /// The run goes on with this result, which wraps if the machine's word does.
    pub const fn value(value: i64) -> Self {
        Self { next: Next::GoOn(value.cast_unsigned()), steps: 0 }
    }

    /// The run ends in a fault.
    pub const fn fault() -> Self {
        Self { next: Next::Fault, steps: 0 }
    }

    /// The run ends at once, and has reached a [`Task::goal`](crate::Task::goal).
    pub const fn solved() -> Self {
        Self { next: Next::Solved, steps: 0 }
    }

    /// The same reply from a call that took so many steps beyond its one. Up to 2^32 are counted.
    pub const fn taking(self, steps: u64) -> Self {
        Self { steps, ..self }
    }
}

impl Machine {
    /// The machine with a host's instructions after its own. Its programs may end on an empty stack.
    pub fn with_host<S: Clone + Send + Sync + 'static>(mut self, host: Host<S>) -> Result<Self> {
        if self.host.is_some() {
            refuse!("`{}` has a host already; give all of the instructions to one", self.name);
        }
        let (own, added) = (self.instructions.len(), host.calls.len());
        if own + added > MAX_INSTRUCTIONS {
            refuse!(
                "a machine has at most {MAX_INSTRUCTIONS} instructions, but `{}` has {own} and the host {added}",
                self.name
            );
        }
        for (number, call) in (0..=u8::MAX).zip(&host.calls) {
            self.check_call(call)
                .map_err(|error| Error::input(format!("host instruction `{}`: {error}", call.name)))?;
            let effect = Effect {
                pops: call.pops,
                actions: vec![Action::Call(number)],
                pushes: vec![Expr::Reply; call.pushes],
                steps: None,
                control: Control::Next,
            };
            self.instructions.push(Instruction { name: call.name.clone(), effect, in_loop: None });
        }
        // The state is made from all of the inputs, whichever of them instructions can name.
        self.inputs = MAX_INPUTS;
        self.host = Some(Starter::new(Arc::new(host), self.word));
        Ok(self)
    }

    /// The state that the host starts a run in, if there is a host.
    pub(crate) fn start_host(&self, inputs: &[u64]) -> Option<HostState> {
        self.host.as_ref().map(|starter| starter.start(inputs))
    }

    fn check_call<S>(&self, call: &Call<S>) -> Result<()> {
        check_name(self, &call.name)?;
        if self.find(&call.name).is_some() {
            refuse!("`{}` has an instruction of that name already", self.name);
        }
        if self.spelling == Spelling::Words && parse_integer(&call.name).is_some() {
            refuse!("a number in a program is a literal, so it cannot be a name");
        }
        if call.pops > MAX_OPERANDS || call.pushes > 1 {
            refuse!("a call pops at most {MAX_OPERANDS} values and pushes at most 1");
        }
        Ok(())
    }
}
