//! The same strings weigh differently on different machines: `cargo run --release --example two_machines`.
//!
//! `01le` can repeat a pattern but cannot count, and `bf` has to work for each symbol but can do both.

use levin_jit::{Machine, Options, Query, Result, parse_symbols, probability};

fn main() -> Result<()> {
    println!("{:14}{:>12}{:>24}", "string", "01le", "bf");
    for string in ["0000000000", "0101010101", "1111111111", "0110", "0123456789"] {
        let query = Query { string: parse_symbols(string)?, ..Query::default() };
        // `01le` gets to the end of its sum, and refuses a symbol that it cannot print.
        let small = probability(&Machine::built_in("01le")?, &query, &Options::default());
        let small = small.map_or("0".into(), |estimate| estimate.probability.lower.decimal(3));
        let options = Options { max_phase: 25, ..Options::default() };
        let universal = probability(&Machine::built_in("bf")?, &query, &options)?.probability;
        println!("{string:14}{small:>12}{:>24}", format!("at least {}", universal.lower.decimal(3)));
    }
    Ok(())
}
