//! A prior file is refused, or reads back from its own text and can guide a search.

#![no_main]

use levin_jit::{Options, Prior};
use levin_jit_fuzz::{MACHINES, search, task, tiny};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(prior) = Prior::parse("fuzzed", text) else { return };
    let saved = prior.to_string();
    assert_eq!(Prior::parse("saved", &saved).unwrap().to_string(), saved);
    search(&MACHINES[0], &task(), Options { prior: Some(prior), ..tiny() });
});
