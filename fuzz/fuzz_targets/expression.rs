//! An expression is refused or usable, as an instruction, a check, a score and a template.

#![no_main]

use levin_jit::{Machine, Program};
use levin_jit_fuzz::{MACHINES, exercise, search, task, tiny};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for word in ["i64", "u8"] {
        let file = format!("format = 1\nword = '{word}'\n[instructions]\nf = '''x out -- {text} '''");
        if let Ok(machine) = Machine::parse("fuzzed", &file) {
            Program::parse(&machine, "7 3 f").iter().for_each(exercise);
        }
    }
    for task in [task().check(text), task().minimize(text), task().template(text)] {
        search(&MACHINES[0], &task, tiny());
    }
});
