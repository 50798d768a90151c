//! What a checkpoint knows a task by.

use std::fmt::Display;

use super::{Example, Requirements, Task};

impl Task {
    /// A text of all that it asks, whatever its file is called and however its rows are ordered.
    /// Checkpoints keep a hash of this, so it must not change.
    pub(crate) fn identity(&self) -> String {
        let Requirements { check, distinct, score, closures } = &self.requirements;
        let expressions = [
            check.clone(),
            score.as_ref().map(|(sign, term)| format!("{sign} {term}")),
            self.template.clone(),
        ];
        // Only an expression can read a name, or a column that is neither input nor output.
        let reads_columns = expressions.iter().any(Option::is_some);
        let row = |Example { inputs, output, hidden, .. }: &Example| {
            let hidden = hidden
                .iter()
                .filter(|_| reads_columns)
                .map(|cell| cell.as_ref().map_or("?".into(), ToString::to_string));
            joined([joined(inputs, ","), joined(output, ","), joined(hidden, ",")], ";")
        };
        let mut rows: Vec<_> = self.examples.iter().map(row).collect();
        if closures.all.is_none() {
            rows.sort_unstable();
        }
        let flags = [
            self.prefix,
            self.goal,
            self.is_whole_domain,
            *distinct,
            closures.each.is_some(),
            closures.all.is_some(),
        ];
        let names = joined(self.column_names().iter().filter(|_| reads_columns), "\t");
        joined(
            [joined(flags, " "), names]
                .into_iter()
                .chain(expressions.map(Option::unwrap_or_default))
                .chain(rows),
            "\n",
        )
    }
}

fn joined(items: impl IntoIterator<Item = impl Display>, between: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(between)
}
