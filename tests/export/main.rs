//! The readable form, and emitted code against the machine itself.

mod alike;
mod harness;
mod machines;
mod programs;
mod text;
