//! A checkpoint is refused, or reads back from its own text and can be merged and resumed.
//!
//! The input is a digit that picks the search, and then the body of the file.

#![no_main]

use levin_jit::{Adaptation, Checkpoint, Collection, Options, learn, mine};
use levin_jit_fuzz::{MACHINES, may_refuse, search, task, tiny};
use xxhash_rust::xxh3::xxh3_64;

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = Checkpoint::parse(text);
    let Some((kind, body)) = text.trim_end().split_at_checked(1) else { return };
    // No mutation would get past the checksum by luck.
    let file = format!("levin checkpoint 1 {:016x}\n{body}", xxh3_64(body.as_bytes()));
    let Ok(checkpoint) = Checkpoint::parse(&file) else { return };
    let saved = checkpoint.to_string();
    let copy = Checkpoint::parse(&saved).unwrap();
    let (int, options) = (&MACHINES[0], Options { checkpoint: Some(checkpoint.clone()), ..tiny() });
    match kind {
        "0" => search(int, &task(), options),
        "1" => search(int, &task(), Options { strict: false, ..options }),
        "2" => search(int, &task().template("x * x + x * ?[0..9] + ?[0..9]"), options),
        "3" => may_refuse(learn(int, &[task(), task().check("out > x")], Adaptation::default(), &options)),
        "4" => {
            let collection = Collection::read(include_bytes!("../../examples/sequences.txt").into()).unwrap();
            may_refuse(mine(int, &collection, &options, |_| true));
        }
        _ => {
            if checkpoint.merge(&[copy]).is_ok() {
                search(int, &task(), Options { new_phases: Some(0), ..options });
            }
        }
    }
});
