//! A host's state with its type erased, so that nothing else need be generic over it.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::host::{Host, MAX_OPERANDS, Next, Reply};
use super::{MAX_EXTRA_STEPS, Word};
use crate::hash::mix;

/// Makes the state that a run starts in.
#[derive(Clone)]
pub(crate) struct Starter(Arc<Start>);

type Start = dyn Fn(&[u64]) -> HostState + Send + Sync;

impl Starter {
    pub(super) fn new<S: Clone + Send + Sync + 'static>(host: Arc<Host<S>>, word: Word) -> Self {
        Self(Arc::new(move |inputs| {
            let inputs: Vec<_> = inputs.iter().map(|bits| bits.cast_signed()).collect();
            HostState(Box::new(Typed { state: (host.start)(&inputs), history: 0, host: host.clone(), word }))
        }))
    }

    pub(super) fn start(&self, inputs: &[u64]) -> HostState {
        self.0(inputs)
    }
}

/// The state of a host in one run, with the functions that work on it.
pub(crate) struct HostState(Box<dyn Erased>);

impl HostState {
    /// Calls a function. The reply's value is a word, and its steps are at most [`MAX_EXTRA_STEPS`].
    #[inline]
    pub fn call(&mut self, number: u8, operands: [u64; MAX_OPERANDS]) -> Reply {
        self.0.call(number, operands)
    }

    /// Two states of one case that share it give the same replies from here on.
    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint()
    }

    /// The embedder's state, if it is of this type.
    pub fn into_inner<S: 'static>(self) -> Option<S> {
        (self.0 as Box<dyn Any>).downcast::<Typed<S>>().ok().map(|typed| typed.state)
    }
}

impl Clone for HostState {
    fn clone(&self) -> Self {
        Self(self.0.boxed())
    }

    /// Allocates only if the embedder's `clone_from` does. Both must be of the same host.
    fn clone_from(&mut self, source: &Self) {
        self.0.copy_from(&*source.0);
    }
}

trait Erased: Any + Send + Sync {
    fn call(&mut self, number: u8, operands: [u64; MAX_OPERANDS]) -> Reply;
    fn fingerprint(&self) -> u64;
    fn boxed(&self) -> Box<dyn Erased>;
    fn copy_from(&mut self, source: &dyn Any);
}

#[derive(Clone)]
struct Typed<S> {
    state: S,
    /// A hash of the calls so far, which stands in for that of a state that has none.
    history: u64,
    host: Arc<Host<S>>,
    word: Word,
}

impl<S: Clone + Send + Sync + 'static> Erased for Typed<S> {
    fn call(&mut self, number: u8, operands: [u64; MAX_OPERANDS]) -> Reply {
        let call = &self.host.calls[usize::from(number)];
        if self.host.hash.is_none() {
            self.history = operands[..call.pops].iter().copied().fold(mix(self.history, number.into()), mix);
        }
        let reply = (call.function)(&mut self.state, &operands.map(u64::cast_signed)[..call.pops]);
        let next = match reply.next {
            Next::GoOn(bits) => Next::GoOn(bits & self.word.mask()),
            ending => ending,
        };
        Reply { next, steps: reply.steps.min(MAX_EXTRA_STEPS) }
    }

    fn fingerprint(&self) -> u64 {
        self.host.hash.map_or(self.history, |hash| hash(&self.state))
    }

    fn boxed(&self) -> Box<dyn Erased> {
        Box::new(self.clone())
    }

    fn copy_from(&mut self, source: &dyn Any) {
        let source: &Self = source.downcast_ref().expect("a machine has one host");
        self.state.clone_from(&source.state);
        self.history = source.history;
    }
}

impl fmt::Debug for Starter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Starter").finish_non_exhaustive()
    }
}

impl fmt::Debug for HostState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HostState").finish_non_exhaustive()
    }
}
