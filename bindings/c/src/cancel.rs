//! Stopping work from another thread.

use levin_jit::Cancel;

/// A flag that stops the searches and calls that were given it.
#[derive(Default)]
pub struct LevinCancel(Cancel);

/// The flag behind a handle, or else one that nobody raises.
pub fn flag(cancel: Option<&LevinCancel>) -> Cancel {
    cancel.map(|cancel| cancel.0.clone()).unwrap_or_default()
}

/// A flag that is not raised.
#[unsafe(no_mangle)]
pub extern "C" fn levin_cancel_new() -> Box<LevinCancel> {
    Box::default()
}

/// Raises the flag for good. It is one atomic store, so a callback or a signal handler may call it.
#[unsafe(no_mangle)]
pub extern "C" fn levin_cancel_raise(cancel: Option<&LevinCancel>) {
    if let Some(cancel) = cancel {
        cancel.0.cancel();
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn levin_cancel_free(cancel: Option<Box<LevinCancel>>) {
    drop(cancel);
}
