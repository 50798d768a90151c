//! Machines.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use levin_jit::Machine;

use crate::arguments::{answer, array, integers, required, text, texts};
use crate::error::LevinError;

/// An instruction set. Whatever is made from it has its own copy.
pub struct LevinMachine(pub(crate) Machine);

/// A built-in machine such as "int", or else a machine file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_machine_open(
    name_or_path: *const c_char,
    out: Option<&mut MaybeUninit<Box<LevinMachine>>>,
) -> Option<Box<LevinError>> {
    answer(out, || {
        // SAFETY: the caller passes text.
        let name_or_path = unsafe { text("name_or_path", name_or_path) }?;
        Ok(Box::new(LevinMachine(Machine::open(name_or_path)?)))
    })
}

/// Reads the `source` of a machine file. `name` stands for it in errors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_machine_parse(
    name: *const c_char,
    source: *const c_char,
    out: Option<&mut MaybeUninit<Box<LevinMachine>>>,
) -> Option<Box<LevinError>> {
    answer(out, || {
        // SAFETY: the caller passes text.
        let (name, source) = unsafe { (text("name", name)?, text("source", source)?) };
        Ok(Box::new(LevinMachine(Machine::parse(name, source)?)))
    })
}

/// A new machine with `only` some instructions (all, if none is named), `without` others, and with
/// more `constants`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_machine_adjusted(
    machine: Option<&LevinMachine>,
    only: *const *const c_char,
    only_count: usize,
    without: *const *const c_char,
    without_count: usize,
    constants: *const i64,
    constant_count: usize,
    out: Option<&mut MaybeUninit<Box<LevinMachine>>>,
) -> Option<Box<LevinError>> {
    answer(out, || {
        let machine = &required("machine", machine)?.0;
        // SAFETY: the caller passes arrays of these lengths, the first two of text.
        let (only, without, constants) = unsafe {
            (
                texts("only", only, only_count)?,
                texts("without", without, without_count)?,
                array("constants", constants, constant_count)?,
            )
        };
        Ok(Box::new(LevinMachine(machine.clone().adjusted(
            &only,
            &without,
            &integers(machine, constants),
        )?)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn levin_machine_free(machine: Option<Box<LevinMachine>>) {
    drop(machine);
}
