//! Fitting a context prior to a corpus of programs.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::file::ANY;
use super::{INPUT, LITERAL, Prior, Situation};
use crate::machine::{Control, Machine, Shape, Token};
use crate::{Program, stored};

/// The weights of a row add up to about this.
const SCALE: f64 = 16384.0;
/// A context's own counts are blended with so many counts of the wider context around it.
const BLEND: f64 = 30.0;
/// The share of each row that is spread evenly, so that programs unlike the corpus stay in reach.
const EVEN: f64 = 0.03;
/// A last instruction gets a row of its own if that saves this share of a bit for each instruction
/// seen in its situation. Every row costs the search kernels of its own, so few are better.
const DISTINCT: f64 = 0.02;

/// How often each column followed each last instruction in one situation.
struct Counts {
    by_last: BTreeMap<Option<usize>, Vec<f64>>,
    /// A point in a program that is in the situation.
    shape: Shape,
}

impl Prior {
    /// The text of a prior file that predicts each instruction of `corpus`, whose programs are all
    /// for `machine`, from its situation and the instruction before it.
    pub fn fit<'a>(machine: &Machine, corpus: impl IntoIterator<Item = &'a Program>) -> String {
        let name = |token| match token {
            Token::Instruction(index) if machine.instructions[usize::from(index)].is_input() => INPUT,
            Token::Instruction(index) => machine.instructions[usize::from(index)].name.as_str(),
            Token::Literal(_) => LITERAL,
        };
        let mut columns: Vec<Token> = Vec::new();
        let literal = machine.has_literals().then_some(Token::Literal(0));
        for token in (0..machine.instructions.len() as u8).map(Token::Instruction).chain(literal) {
            if columns.iter().all(|&known| name(known) != name(token)) {
                columns.push(token);
            }
        }
        let column = |token| {
            columns.iter().position(|&known| name(known) == name(token)).expect("every token has one")
        };
        // A closer outside any loop stands for the end of the program.
        let end = columns.iter().position(|&token| machine.effect(token, false).control == Control::Close);

        let mut situations = BTreeMap::<Situation, Counts>::new();
        let mut overall = vec![1.0; columns.len()];
        for program in corpus {
            let (mut situation, mut last, mut shape) = (Situation::START, None, Shape::default());
            for token in program.tokens().iter().copied().map(Some).chain([None]) {
                if let Some(next) = token.map(column).or(end) {
                    overall[next] += 1.0;
                    let fresh = || Counts { by_last: BTreeMap::new(), shape: shape.clone() };
                    let by_last = &mut situations.entry(situation).or_insert_with(fresh).by_last;
                    by_last.entry(last).or_insert_with(|| vec![0.0; columns.len()])[next] += 1.0;
                }
                let Some(token) = token else { break };
                let effect = machine.effect(token, shape.in_loop());
                shape.advance(machine, token).expect("the program is well formed");
                (situation, last) = (situation.after(&effect, &shape), Some(column(token)));
            }
        }

        let names: Vec<toml::Value> = columns.iter().map(|&token| name(token).into()).collect();
        let mut text = format!(
            "format = {}\ninstructions = {}\n\n[contexts]\n",
            stored::FORMAT,
            toml::Value::Array(names)
        );
        let mut write_row = |key: String, shares: Vec<f64>| {
            let weights: Vec<_> =
                shares.iter().map(|share| (share * SCALE).round().max(1.0).to_string()).collect();
            writeln!(text, "{} = [{}]", toml::Value::String(key), weights.join(","))
                .expect("a string takes any text");
        };
        let even = normalised(vec![1.0; columns.len()]);
        // Loops within or after loops are slow to try, so they get only what the corpus gives them.
        let opens = |token| machine.effect(token, false).opens();
        let unseen =
            overall.iter().zip(&columns).map(|(&count, &token)| if opens(token) { 0.0 } else { count });
        write_row(ANY.into(), blend(&normalised(unseen.collect()), &even, EVEN));
        for (situation, Counts { by_last, shape }) in &situations {
            let share = |&token: &Token| {
                let is_extra_loop = opens(token) && !situation.precedes_loops();
                f64::from(u8::from(shape.clone().advance(machine, token).is_ok() && !is_extra_loop))
            };
            let even = normalised(columns.iter().map(share).collect());
            let wider = normalised(overall.iter().zip(&even).map(|(count, even)| count * even).collect());
            let (own, pooled) = distinctive(by_last);
            let pooled = smoothed(&pooled, &wider);
            write_row(format!("{situation} {ANY}"), blend(&pooled, &even, EVEN));
            for last in own.into_iter().flatten() {
                let shares = smoothed(&by_last[&Some(last)], &pooled);
                write_row(format!("{situation} {}", name(columns[last])), blend(&shares, &even, EVEN));
            }
        }
        text
    }
}

/// Splits off the last instructions that tell the most. Returns them, and the counts of the others.
fn distinctive(by_last: &BTreeMap<Option<usize>, Vec<f64>>) -> (Vec<Option<usize>>, Vec<f64>) {
    let entropy = |counts: &[f64]| {
        let total: f64 = counts.iter().sum();
        counts.iter().filter(|&&count| count > 0.0).map(|count| count * (total / count).log2()).sum::<f64>()
    };
    let combine =
        |a: &[f64], b: &[f64], sign: f64| a.iter().zip(b).map(|(a, b)| a + sign * b).collect::<Vec<_>>();
    let mut pooled = by_last.values().cloned().reduce(|a, b| combine(&a, &b, 1.0)).unwrap_or_default();
    // The second term keeps chance from making rare situations look rich.
    let least = DISTINCT * pooled.iter().sum::<f64>() + 8.0 * pooled.len() as f64;
    let mut own = Vec::new();
    loop {
        let gain =
            |counts: &[f64]| entropy(&pooled) - entropy(counts) - entropy(&combine(&pooled, counts, -1.0));
        let others = by_last.iter().filter(|(last, _)| !own.contains(*last));
        match others.map(|(last, counts)| (gain(counts), last, counts)).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((gain, &last, counts)) if gain > least => {
                pooled = combine(&pooled, counts, -1.0);
                own.push(last);
            }
            _ => return (own, pooled),
        }
    }
}

fn smoothed(counts: &[f64], wider: &[f64]) -> Vec<f64> {
    blend(&normalised(counts.to_vec()), wider, BLEND / (BLEND + counts.iter().sum::<f64>()))
}

fn normalised(counts: Vec<f64>) -> Vec<f64> {
    let total = counts.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    counts.into_iter().map(|count| count / total).collect()
}

fn blend(own: &[f64], other: &[f64], share_of_other: f64) -> Vec<f64> {
    own.iter().zip(other).map(|(own, other)| own + share_of_other * (other - own)).collect()
}
