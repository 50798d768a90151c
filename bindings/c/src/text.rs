//! Text that goes out to C.

use std::ffi::{CString, c_char};

/// A message may quote a file that has a NUL in it.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).expect("no NUL is left")
}

/// Hands text over to C, until it comes back to [`levin_text_free`].
pub fn hand_over(text: &str) -> *mut c_char {
    c_string(text).into_raw()
}

/// Frees text that the library wrote through a `char **`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_text_free(text: *mut c_char) {
    if !text.is_null() {
        // SAFETY: it came from `hand_over`, and the caller frees it once.
        drop(unsafe { CString::from_raw(text) });
    }
}
