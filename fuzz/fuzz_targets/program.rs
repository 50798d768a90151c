//! On each built-in machine, a text is refused or is a program that can be run and written out.

#![no_main]

use levin_jit::Program;
use levin_jit_fuzz::{MACHINES, exercise};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for machine in &*MACHINES {
        Program::parse(machine, text).iter().for_each(exercise);
    }
});
