//! The prior file format.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::Deserialize;
use toml::{Spanned, Value};

use super::{Prior, Weights};
use crate::error::{quoted, refuse};
use crate::{Error, Result, stored};

/// A row with fractions is multiplied by this, which is exact for up to nine decimals.
const SCALE: f64 = 1e9;
const MAX_WEIGHT: f64 = 1e12;
/// The key of the row for all contexts that have none, and the name of any last instruction.
const ANY: &str = "*";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: u32,
    machine: Option<String>,
    instructions: Spanned<Vec<String>>,
    addresses: Option<Vec<Spanned<Vec<f64>>>>,
    contexts: Option<BTreeMap<String, Spanned<Vec<f64>>>>,
}

pub(super) fn parse(name: &str, text: &str) -> Result<Weights> {
    let file: File = stored::parse(text, |file: &File| file.format)?;
    let start = file.instructions.span().start;
    let columns = file.instructions.into_inner();
    if columns.len() > 256 {
        return Err(Error::input("a prior has at most 256 columns").at_offset(text, start));
    }
    if let Some((_, twice)) =
        columns.iter().enumerate().find(|(index, name)| columns[..*index].contains(name))
    {
        return Err(Error::input(format!("`{twice}` is listed twice")).at_offset(text, start));
    }
    let row = |row: &Spanned<Vec<f64>>| {
        weights(row.get_ref(), columns.len()).map_err(|error| error.at_offset(text, row.span().start))
    };
    let (rows, contexts) = match (file.addresses, file.contexts) {
        (Some(addresses), None) if !addresses.is_empty() => {
            (addresses.iter().map(row).collect::<Result<_>>()?, None)
        }
        (None, Some(mut listed)) => {
            let Some(fallback) = listed.remove(ANY) else {
                refuse!("`contexts` needs a row \"{ANY}\" for all other contexts")
            };
            let (mut rows, mut contexts) = (vec![row(&fallback)?], BTreeMap::new());
            for (key, weights) in &listed {
                let context = key.rsplit_once(' ').and_then(|(situation, last)| {
                    let last = columns
                        .iter()
                        .position(|column| column == last)
                        .map(Some)
                        .or((last == ANY).then_some(None));
                    situation.parse().ok().zip(last)
                });
                let cause =
                    || format!("{} is not a context; one is written as in `repeat1 2 0 i`", quoted(key));
                let locate = |cause| Error::input(cause).at_offset(text, weights.span().start);
                if contexts.insert(context.ok_or_else(|| locate(cause()))?, rows.len()).is_some() {
                    return Err(locate(format!("the context {} has two rows", quoted(key))));
                }
                rows.push(row(weights)?);
            }
            (rows, Some(contexts))
        }
        _ => refuse!("a prior has either `addresses`, with at least one row, or `contexts`"),
    };
    Ok(Weights { name: name.to_owned(), machine: file.machine, columns, rows, contexts })
}

/// The uniform prior has no file, and displays as its name.
impl Display for Prior {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Weights { machine, columns, rows, contexts, .. }) = self.0.as_deref() else {
            return f.write_str("uniform");
        };
        writeln!(f, "format = {}", stored::FORMAT)?;
        machine.iter().try_for_each(|machine| writeln!(f, "machine = {}", Value::from(machine.as_str())))?;
        writeln!(f, "instructions = {}", Value::from(columns.clone()))?;
        let rows = rows.iter().map(|row| row.iter().map(u64::to_string).collect::<Vec<_>>().join(","));
        let Some(contexts) = contexts else {
            return writeln!(
                f,
                "addresses = [\n{}]",
                rows.map(|row| format!("    [{row}],\n")).collect::<String>()
            );
        };
        let mut keys = vec![ANY.to_owned(); rows.len()];
        for (&(situation, last), &row) in contexts {
            keys[row] = format!("{situation} {}", last.map_or(ANY, |last| &columns[last]));
        }
        writeln!(f, "\n[contexts]")?;
        // In the order in which they are read, however their keys were spelled.
        let sorted: BTreeMap<_, _> = keys.into_iter().zip(rows).collect();
        sorted.into_iter().try_for_each(|(key, row)| writeln!(f, "{} = [{row}]", Value::from(key)))
    }
}

fn weights(row: &[f64], columns: usize) -> Result<Vec<u64>> {
    if row.len() != columns {
        refuse!("this row has {} numbers for {columns} instructions", row.len());
    }
    let scale = if row.iter().all(|weight| weight.fract() == 0.0) { 1.0 } else { SCALE };
    if let Some(wrong) = row.iter().find(|&&weight| !(0.0..=MAX_WEIGHT / scale).contains(&weight)) {
        refuse!(
            "{wrong:?} is not a weight: whole ones go from 0 to 10^12, and in a row with fractions, to 1000"
        );
    }
    if row.iter().all(|&weight| weight == 0.0) {
        refuse!("every weight in this row is zero");
    }
    // However small a probability is, it must not become none.
    Ok(row.iter().map(|&weight| ((weight * scale).round() as u64).max(u64::from(weight > 0.0))).collect())
}
