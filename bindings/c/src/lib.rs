//! The C library. It converts arguments and results, and leaves all else to `levin_jit`.
//!
//! The rules at the top of the header are the safety contract of every function. Handles come in as
//! `Option<&T>` or `Option<Box<T>>`, which have the layout of a pointer that may be null, so only
//! text, arrays and callbacks need `unsafe`.

#![deny(clippy::undocumented_unsafe_blocks)]

mod arguments;
mod cancel;
mod error;
mod function;
mod machine;
mod options;
mod program;
mod search;
mod task;
mod text;

/// The version of the library, such as "0.1.0". Do not free it.
#[unsafe(no_mangle)]
pub extern "C" fn levin_version() -> *const std::ffi::c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
