//! Reading what C passes in. Each error names the parameter.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;

use levin_jit::{BigInt, Error, Machine, Result};

use crate::error::{LevinError, guard};

/// A pointer that may not be null.
#[inline]
pub fn required<T>(name: &str, pointer: Option<T>) -> Result<T> {
    pointer.ok_or_else(|| Error::input(format!("`{name}` is NULL")))
}

/// Runs the body of a function that can fail, and writes its result through `out`.
#[inline]
pub fn answer<T>(
    out: Option<&mut MaybeUninit<T>>,
    body: impl FnOnce() -> Result<T>,
) -> Option<Box<LevinError>> {
    guard(|| {
        required("out", out)?.write(body()?);
        Ok(())
    })
}

/// # Safety
/// `pointer` is null, or leads to bytes that end in a NUL and last for `'a`.
pub unsafe fn optional_text<'a>(name: &str, pointer: *const c_char) -> Result<Option<&'a str>> {
    // SAFETY: it is not null, and the caller promises the rest.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) });
    text.map(CStr::to_str).transpose().map_err(|_| Error::input(format!("`{name}` is not UTF-8")))
}

/// # Safety
/// As for [`optional_text`].
pub unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Result<&'a str> {
    // SAFETY: the contract is the same.
    required(name, unsafe { optional_text(name, pointer) }?)
}

/// # Safety
/// `pointer` is null, or leads to `count` values that last for `'a`.
#[inline]
pub unsafe fn array<'a, T>(name: &str, pointer: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    required(name, (!pointer.is_null()).then_some(()))?;
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(Error::input(format!("`{name}` cannot be that long")));
    }
    // SAFETY: it is not null and not too long, and the caller promises the rest.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// The rows of a matrix that is stored row by row.
///
/// # Safety
/// As for [`array`], with `rows * columns` values.
pub unsafe fn matrix<'a>(
    name: &str,
    pointer: *const i64,
    rows: usize,
    columns: usize,
) -> Result<impl Iterator<Item = &'a [i64]> + use<'a>> {
    // SAFETY: the contract is the same, and a product that overflows is refused as too long.
    let values = unsafe { array(name, pointer, rows.saturating_mul(columns)) }?;
    Ok((0..rows).map(move |row| &values[row * columns..][..columns]))
}

/// # Safety
/// As for [`array`], and for [`optional_text`] on each of its values.
pub unsafe fn texts<'a>(name: &str, pointer: *const *const c_char, count: usize) -> Result<Vec<&'a str>> {
    // SAFETY: the contracts are the same.
    unsafe { array(name, pointer, count)?.iter().map(|&each| text(name, each)).collect() }
}

/// The integers that some words of a machine stand for.
pub fn integers(machine: &Machine, words: &[i64]) -> Vec<BigInt> {
    let is_u64 = !machine.word().is_signed() && machine.word().bits() == u64::BITS;
    words.iter().map(|&word| if is_u64 { word.cast_unsigned().into() } else { word.into() }).collect()
}

/// The pointer that is passed back to a callback.
#[derive(Clone, Copy)]
pub struct User(*mut c_void);

// SAFETY: it is only ever passed to its callback, which the header says is called from any thread.
unsafe impl Send for User {}
// SAFETY: likewise, from several at once.
unsafe impl Sync for User {}

impl User {
    pub fn new(pointer: *mut c_void) -> Self {
        Self(pointer)
    }

    pub fn pointer(self) -> *mut c_void {
        self.0
    }
}
