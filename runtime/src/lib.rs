//! What `levin-jit`'s generated code shares with its host: the frames, exit codes, host calls and
//! code memory. All of the library's `unsafe` is here, behind the feature `jit`.
//!
//! This crate is a part of `levin-jit` and has no other use. It runs whatever Cranelift function it
//! is given, so its soundness rests on one contract with the translator that builds them:
//!
//! - A routine has the signature [`Routine::signature`]. It touches its [`Registers`], its
//!   [`Context`], and cells at most [`TAPE_MARGIN`] outside `first..=last`. It calls nothing but the
//!   context's five functions, and arithmetic.
//! - A kernel has the signature [`Kernel::signature`]. It touches its [`Frame`] and calls nothing
//!   but arithmetic.
//! - Arithmetic is a safe `extern "C" fn(i64, i64) -> i64` of the host, called by its address.
//! - Neither a routine nor a kernel can trap.

#![deny(missing_docs, clippy::undocumented_unsafe_blocks)]

mod host;
#[cfg(feature = "jit")]
mod native;

pub use host::{Cursor, Exit, Host, Return};
#[cfg(feature = "jit")]
pub use native::{CompileError, Context, Kernel, Routine};

/// The number of registers of a routine.
pub const REGISTERS: usize = 1024;
/// The number of registers of a kernel: every `u16` names one.
pub const FRAME: usize = 1 << 16;
/// Cells at either end of a tape that the head may not visit. A loop in closed form adds zero to
/// them when it makes no pass, which saves it a branch.
pub const TAPE_MARGIN: usize = 64;

/// The registers of a routine.
pub type Registers<V = u64> = [V; REGISTERS];
/// The registers of a kernel.
pub type Frame = [u64; FRAME];
