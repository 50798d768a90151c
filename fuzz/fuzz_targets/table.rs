//! The readers of tables, terms, strings and collections refuse a text or give all that they promise.

#![no_main]

use levin_jit::{Collection, Table, Task, Terms, parse_strings};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    for table in [Table::parse(&text), Table::parse_inline(&[&text])].into_iter().flatten() {
        assert!(table.rows.iter().all(|row| row.cells.len() == table.columns.len()));
        assert!(Task::try_from(&table).into_iter().all(|task| task.rows() == table.rows.len()));
    }
    assert!(Terms::parse(&text).iter().all(|terms| !terms.values.is_empty()));
    _ = parse_strings(&text);
    if let Ok(collection) = Collection::read(bytes.into()) {
        (0..collection.count()).flat_map(|sequence| collection.terms(sequence)).for_each(drop);
    }
});
