//! Views of a sequence: tables to search, and how a program for one becomes a program for the terms.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::mixture::{MARGIN, Mixture, Proposal};
use crate::machine::{Control, Expr, Op, Token};
use crate::search::{LAG, Problem, Wanted, Words, Writer};
use crate::task::Cases;
use crate::{Options, Result, Task};

/// The most rows in a table of terms, and in one of the numbers that are terms or not.
const ROWS: usize = 40;
const CANDIDATES: usize = 200;
/// With this many terms, the first is left out of the tables, because it so often is an exception.
const PLENTY: usize = 12;

type Row = (Vec<BigInt>, BigInt);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// The inputs are the index, and so many earlier terms.
    Terms(usize),
    /// The sequence is a triangle, read by rows. The inputs are the row, the column, and the two
    /// entries above, which are 0 beyond its edges.
    Triangle,
    /// The sequence is all numbers with some property. The input is any number, and the output says if it has it.
    Members,
}

pub(super) struct View {
    pub problem: Problem,
    /// How many phases its search starts after the others.
    pub delay: u32,
    kind: Kind,
    offset: i32,
    /// The bits that pick the view.
    bits: f64,
}

impl View {
    /// Those that apply, slowest to search first.
    pub fn all(mixture: &Mixture, options: &Options) -> Result<Vec<Self>> {
        let (first, offsets) = (mixture.offsets[0], mixture.offsets.len() as f64);
        let by_index =
            mixture.offsets.iter().map(|&offset| (Kind::Terms(0), offset, 1.0 + offsets.log2(), 0));
        let others = [
            (Kind::Members, first, 4.0, 2),
            (Kind::Terms(2), first, 2.0, 0),
            (Kind::Triangle, first, 5.0, 2),
        ];
        let mut views = Vec::new();
        for (kind, offset, bits, delay) in others.into_iter().chain(by_index) {
            let rows = kind.rows(mixture.terms, offset);
            let fits = |(inputs, output): &Row| {
                inputs.len() <= mixture.machine.inputs
                    && inputs.iter().chain([output]).all(|value| value.to_i64().is_some())
            };
            if rows.iter().any(fits) {
                let cases = Cases::new(&Task::examples(rows), &mixture.machine)?;
                let mut problem = Problem::new(&mixture.machine, cases, options)?;
                problem.wanted = Wanted::Within(MARGIN);
                let tolerant = problem.tolerant(options).filter(|_| kind == Kind::Terms(0));
                views.push(Self { problem, delay, kind, offset, bits });
                views.extend(tolerant.map(|problem| Self { problem, delay: LAG, kind, offset, bits }));
            }
        }
        Ok(views)
    }

    /// Hands the mixture a solution of the view's table.
    pub fn propose(&self, tokens: &[Token], bits: f64, mixture: &mut Mixture) {
        let (machine, searched) = (mixture.machine.clone(), &self.problem.machine);
        let own = |&token: &Token| match token {
            Token::Instruction(index) => {
                machine.find(&searched.instructions[usize::from(index)].name).map(Token::Instruction)
            }
            literal => Some(literal),
        };
        let words = tokens.iter().map(own).collect::<Option<_>>().and_then(|words| match self.kind {
            Kind::Terms(_) => Some(words),
            Kind::Triangle => by_rows(Writer(&machine), words, self.offset),
            Kind::Members => next_such_that(Writer(&machine), words),
        });
        if let Some(words) = words {
            mixture.propose(Proposal {
                words,
                offset: self.offset,
                bits: self.bits + bits,
                has_starts: false,
            });
        }
    }
}

impl Kind {
    fn rows(self, terms: &[BigInt], offset: i32) -> Vec<Row> {
        let places = |first: usize| first + usize::from(terms.len() >= PLENTY)..terms.len().min(ROWS);
        match self {
            Self::Terms(lags) => {
                let inputs = |place: usize| {
                    [BigInt::from(place) + offset]
                        .into_iter()
                        .chain((1..=lags).map(move |lag| terms[place - lag].clone()))
                };
                places(lags).map(|place| (inputs(place).collect(), terms[place].clone())).collect()
            }
            Self::Triangle if terms.len() >= PLENTY => {
                let cells = (0..).flat_map(|row: usize| (0..=row).map(move |column| (row, column)));
                let entry = |(place, (row, column)): (usize, _)| {
                    let above = |lag: usize, exists: bool| {
                        if exists { terms[place - lag].clone() } else { BigInt::ZERO }
                    };
                    let inputs = [
                        BigInt::from(row),
                        BigInt::from(column),
                        above(row + 1, column > 0),
                        above(row, column < row),
                    ];
                    (inputs.into(), terms[place].clone())
                };
                (0..terms.len().min(ROWS)).zip(cells).skip(1).map(entry).collect()
            }
            Self::Members if terms.len() > 2 && terms[1..].is_sorted_by(|a, b| a < b) => {
                let numbers = std::iter::successors(Some(terms[1].clone()), |number| Some(number + 1));
                let numbers = numbers.take_while(|number| Some(number) <= terms.last()).take(CANDIDATES);
                let rows: Vec<Row> = numbers
                    .map(|number| (vec![number.clone()], terms[1..].binary_search(&number).is_ok().into()))
                    .collect();
                let members = rows.iter().filter(|(_, is_member)| *is_member != BigInt::ZERO).count();
                if members.min(rows.len() - members) >= 4 { rows } else { Vec::new() }
            }
            Self::Triangle | Self::Members => Vec::new(),
        }
    }
}

/// Replaces the inputs of a triangle by what they are in terms of the index.
fn by_rows(writer: Writer, words: Words, offset: i32) -> Option<Words> {
    let place = writer.sum([(1.into(), writer.leaf(Expr::Input(0))), ((-offset).into(), None)])?;
    let with = |op, words: Words, constant: u64| writer.binary(op, words, writer.word(constant)?);
    let root = writer.function(Op::Sqrt, with(Op::Add, with(Op::Mul, place.clone(), 8)?, 1)?)?;
    let row = with(Op::Div, with(Op::Sub, root, 1)?, 2)?;
    let column = writer.binary(Op::Sub, place, with(Op::Binomial, with(Op::Add, row.clone(), 1)?, 2)?)?;
    let left =
        writer.select(column.clone(), writer.input_at(with(Op::Add, row.clone(), 1)?)?, writer.word(0)?)?;
    let is_inside = writer.binary(Op::Lt, column.clone(), row.clone())?;
    let right = writer.select(is_inside, writer.input_at(row.clone())?, writer.word(0)?)?;
    let (values, inputs) =
        ([row, column, left, right], [0, 1, 2, 3].map(|number| writer.leaf(Expr::Input(number))));
    let replace = |token| {
        let number = inputs.iter().position(|input| *input == Some(vec![token]));
        number.map_or(vec![token], |number| values[number].clone())
    };
    Some(words.into_iter().flat_map(replace).collect())
}

/// Counts up from the last term until a test holds. The number stays on the stack, under what the test puts there.
pub(super) fn next_such_that(writer: Writer, test: Words) -> Option<Words> {
    let (input, drop) = (writer.leaf(Expr::Input(0))?[0], writer.shuffle(1, &[])?);
    let mut words = [writer.leaf(Expr::Input(1))?, writer.word(1)?].concat();
    words.extend([writer.find(1, [Expr::Popped(0)], Control::While(Expr::Popped(0)))?, drop]);
    words.extend([writer.word(1)?, vec![writer.operator(Op::Add)?]].concat());
    let mut above = 0;
    for (&token, effect) in test.iter().zip(writer.0.effects(test.iter().copied(), 0)) {
        match above {
            _ if token != input => words.push(token),
            0 => words.push(writer.shuffle(1, &[0, 0])?),
            1 => words.push(writer.shuffle(2, &[0, 1, 0])?),
            _ => return None,
        }
        above = above + effect.pushes.len() - effect.pops;
    }
    words.extend(
        [writer.word(0)?, vec![writer.operator(Op::Eq)?, writer.find(0, [], Control::Close)?, drop]].concat(),
    );
    Some(words)
}
