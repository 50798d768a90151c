//! A machine file is refused, or gives a machine whose programs can be searched and written out.

#![no_main]

use levin_jit::{Machine, Program, Task};
use levin_jit_fuzz::{exercise, search, task, tiny};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(machine) = Machine::parse("fuzzed", text) else { return };
    let names: Vec<_> = machine.instruction_names().collect();
    for name in &names {
        let mut texts =
            (0..4).map(|operands| format!("{} {name}", format!("{} ", names[0]).repeat(operands)));
        texts.find_map(|text| Program::parse(&machine, &text).ok()).inspect(exercise);
    }
    search(&machine, &if machine.prints() { Task::prefix([1, 0, 1]) } else { task() }, tiny());
});
