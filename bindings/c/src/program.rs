//! Programs, and their text.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use levin_jit::Program;

use crate::arguments::{answer, required, text, texts};
use crate::error::LevinError;
use crate::machine::LevinMachine;
use crate::text::hand_over;

/// A well-formed program of some machine.
pub struct LevinProgram(pub(crate) Program);

/// Reads a program, such as "1 x times i mul end".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_program_parse(
    machine: Option<&LevinMachine>,
    source: *const c_char,
    out: Option<&mut MaybeUninit<Box<LevinProgram>>>,
) -> Option<Box<LevinError>> {
    answer(out, || {
        // SAFETY: the caller passes text.
        let source = unsafe { text("source", source) }?;
        Ok(Box::new(LevinProgram(Program::parse(&required("machine", machine)?.0, source)?)))
    })
}

/// The text that `levin_program_parse` reads. Free it with `levin_text_free`.
#[unsafe(no_mangle)]
pub extern "C" fn levin_program_text(
    program: Option<&LevinProgram>,
    out: Option<&mut MaybeUninit<*mut c_char>>,
) -> Option<Box<LevinError>> {
    answer(out, || Ok(hand_over(&required("program", program)?.0.to_string())))
}

/// The source of a standalone function `f` in "c", "python" or "rust", with a parameter for each of
/// `count` names and for any further input. Free it with `levin_text_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_program_emit(
    program: Option<&LevinProgram>,
    language: *const c_char,
    names: *const *const c_char,
    count: usize,
    out: Option<&mut MaybeUninit<*mut c_char>>,
) -> Option<Box<LevinError>> {
    answer(out, || {
        // SAFETY: the caller passes text, and an array of so many texts.
        let (language, names) = unsafe { (text("language", language)?, texts("names", names, count)?) };
        let names: Vec<_> = names.into_iter().map(str::to_owned).collect();
        Ok(hand_over(&required("program", program)?.0.emit(language.parse()?, &names)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn levin_program_free(program: Option<Box<LevinProgram>>) {
    drop(program);
}
