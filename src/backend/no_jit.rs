//! What takes the place of the JIT in a build without Cranelift. None of its types has a value.

use levin_jit_runtime::{Cursor, Exit, Frame, Host, Registers};

use crate::ir::{Code, Inst};
use crate::machine::Word;

pub(super) enum Jit {}
pub(super) enum Routine {}
pub(super) enum Kernel {}

impl Jit {
    pub fn new() -> Result<Self, String> {
        Err("this build lacks the feature `jit`".into())
    }

    pub fn routine(&self, _: Word, _: &Code) -> Result<Routine, String> {
        match *self {}
    }

    pub fn kernel(&self, _: Word, _: &[Inst], _: &[u32]) -> Result<Kernel, String> {
        match *self {}
    }
}

impl Routine {
    pub fn bytes(&self) -> usize {
        match *self {}
    }

    pub fn call(&self, _: &mut Registers, _: &mut [u64], _: &mut Cursor, _: &mut dyn Host) -> Exit {
        match *self {}
    }
}

impl Kernel {
    pub fn bytes(&self) -> usize {
        match *self {}
    }

    pub fn call(&self, _: &mut Frame, _: usize) {
        match *self {}
    }
}
