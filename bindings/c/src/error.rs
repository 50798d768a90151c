//! Errors, and the guard that keeps panics on this side of the boundary.

use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use levin_jit::{Error, Result};

use crate::text::c_string;

/// The kind of an error.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LevinCode {
    /// There is no error.
    Ok,
    /// An argument is wrong, or what a file holds.
    Input,
    /// A file could not be read or written.
    File,
    /// The JIT and the interpreter disagreed, which is a bug. The message reproduces it.
    Disagreement,
    /// The library panicked, which is a bug. Handles can still be freed.
    Panic,
}

/// Why a call failed.
pub struct LevinError {
    code: LevinCode,
    message: CString,
}

/// Runs the body of a function that can fail.
#[inline]
pub fn guard(body: impl FnOnce() -> Result<()>) -> Option<Box<LevinError>> {
    let (code, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return None,
        Ok(Err(error @ Error::Input { .. })) => (LevinCode::Input, error.to_string()),
        Ok(Err(error @ Error::File { .. })) => (LevinCode::File, error.to_string()),
        Ok(Err(error @ Error::Disagreement(_))) => (LevinCode::Disagreement, error.to_string()),
        Err(panic) => {
            let cause = panic.downcast_ref().map(String::as_str).or(panic.downcast_ref().copied());
            (LevinCode::Panic, format!("the library panicked: {}", cause.unwrap_or("no reason was given")))
        }
    };
    Some(Box::new(LevinError { code, message: c_string(&message) }))
}

/// The kind of an error, or `LEVIN_CODE_OK` for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn levin_error_code(error: Option<&LevinError>) -> LevinCode {
    error.map_or(LevinCode::Ok, |error| error.code)
}

/// What went wrong, or "" for NULL. The text lives as long as the error.
#[unsafe(no_mangle)]
pub extern "C" fn levin_error_message(error: Option<&LevinError>) -> *const c_char {
    error.map_or(c"", |error| &error.message).as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn levin_error_free(error: Option<Box<LevinError>>) {
    drop(error);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let number = std::hint::black_box(7);
        for error in [guard(|| panic!("row 7")), guard(|| panic!("row {number}"))] {
            let error = error.unwrap();
            assert_eq!((error.code, &*error.message), (LevinCode::Panic, c"the library panicked: row 7"));
        }
    }
}
