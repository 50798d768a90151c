//! The usual shapes of a magic constant, for a task on which luck is welcome.

use smallvec::smallvec;

use super::referee::Referee;
use super::writer::{Words, Writer};
use crate::Result;
use crate::backend::Engine;
use crate::machine::{Expr, Op, Template, parse_template};
use crate::search::holes::{Aim, Filler, Portion};
use crate::search::limits::Limits;
use crate::search::problem::Problem;
use crate::task::Case;

/// Each with the logarithm of the time that it takes for one try. `SIZE` is how many values it is to
/// have, and `MASK` makes that a power of two.
const DIRECT: [(&str, u32); 6] = [
    ("x * ? >> ? & MASK", 0),
    ("x % ? % SIZE", 2),
    ("x * ? % ? % SIZE", 3),
    ("x % ? % ? % SIZE", 3),
    ("(x * ? >> ?) % SIZE", 1),
    ("? / (x + ?) % SIZE", 4),
];
const INDEXING: [(&str, u32); 6] = [
    ("x - ?", 12),
    ("x % ?", 8),
    ("x % ? % ?", 5),
    ("x * ? % ? % SIZE", 4),
    ("(x * ? >> ?) % SIZE", 2),
    ("x * ? >> ? & MASK", 3),
];
/// A shape gets the tries of a phase that is so much later, since each is so quick.
const LEAD: f64 = 4.0;

struct Shape {
    filler: Filler,
    slowness: u32,
    /// Whether its value is an index into a packed table of the outputs.
    indexes: bool,
}

pub(super) struct Magic<'a> {
    problem: &'a Problem,
    engine: Engine,
    /// One value that tells the cases apart, and that of each case.
    key: Words,
    keys: Vec<u64>,
    /// The least output, and the bits of the others above it.
    least: u64,
    width: u32,
    shapes: Vec<Shape>,
}

impl<'a> Magic<'a> {
    pub fn new(problem: &'a Problem, engine: Engine) -> Option<Self> {
        let (word, cases, has_outputs) =
            (problem.machine.word(), &problem.cases.narrow, problem.goal.is_none());
        let (key, keys) = key(problem)?;
        let outputs = || cases.iter().map(|case| case.output[0]);
        let least = outputs().reduce(|a, b| word.apply(Op::Min, a, b))?;
        let span = outputs().map(|output| output.wrapping_sub(least) & word.mask()).max()?;
        let width = span.max(1).ilog2() + 1;
        let slots = u64::from((word.bits() - u32::from(word.is_signed())) / width);
        let aim = || {
            let mut aim = Aim::of(problem);
            for (row, &key) in aim.rows.iter_mut().zip(&keys) {
                row.inputs = smallvec![key];
                row.columns
                    .iter_mut()
                    .filter(|_| has_outputs)
                    .for_each(|output| *output = output.wrapping_sub(least) & word.mask());
            }
            aim
        };
        let shape = |(text, slowness): (&str, u32), size: Option<u64>, indexes: bool| {
            let [size, mask] = size.map_or(["?".into(), "(1 << ?) - 1".into()], |size| {
                [
                    size.to_string(),
                    (if indexes { 1 << size.ilog2() } else { size.next_power_of_two() } - 1).to_string(),
                ]
            });
            let mut template =
                parse_template(&text.replace("SIZE", &size).replace("MASK", &mask), word, &["x"]).ok()?;
            template.holes.iter_mut().for_each(|hole| hole.low = 0);
            Some(Shape {
                filler: Filler::new(template, if indexes { aim().indexing(slots) } else { aim() }, word),
                slowness,
                indexes,
            })
        };
        let direct = DIRECT
            .into_iter()
            .filter(|_| width < 32)
            .map(|form| shape(form, has_outputs.then_some(span + 1), false));
        let indexing = INDEXING
            .into_iter()
            .filter(|_| has_outputs && slots >= 2)
            .map(|form| shape(form, Some(slots), true));
        let shapes = indexing.chain(direct).flatten().collect();
        Some(Self { problem, engine, key, keys, least, width, shapes })
    }

    /// Gives each shape its share of a phase, and proposes its first fit.
    pub fn advance(
        &mut self,
        pace: f64,
        limits: &Limits,
        referee: &mut Referee,
        stop: &dyn Fn() -> bool,
    ) -> Result<()> {
        for mut shape in std::mem::take(&mut self.shapes) {
            let (quota, mut fit) = ((pace + LEAD - f64::from(shape.slowness)).exp2() as u64, None);
            // A literal costs two bits for each of its own.
            let is_hopeful = |filler: &Filler| {
                !filler.is_exhausted()
                    && referee.best().is_none_or(|best| f64::from(2 * filler.level()) < best.kt())
            };
            while fit.is_none() && shape.filler.tried < quota / 2 && is_hopeful(&shape.filler) && !stop() {
                fit = shape.filler.advance(&self.engine, &Portion::default(), limits, &|values| {
                    Ok(Some(values.to_vec()))
                })?;
            }
            match fit {
                Some((_, values)) => {
                    referee.propose(self.write(shape.filler.template(), &values, shape.indexes))
                }
                None => self.shapes.push(shape),
            }
        }
        Ok(())
    }

    /// The answer that there always is: a test for each case.
    pub fn spelled_out(&self) -> Option<Words> {
        let (writer, word) = (Writer(&self.problem.machine), self.problem.machine.word());
        // Over half of the word, a difference might not fit it.
        let base = if self.width < word.bits() { word.decode(self.least) } else { 0 };
        let term = |(case, &key): (&Case, &u64)| {
            let is_it = writer.binary(Op::Eq, self.key.clone(), writer.word(key)?)?;
            Some(((word.decode(case.output[0]) - base).into(), Some(is_it)))
        };
        let terms = self.problem.cases.narrow.iter().zip(&self.keys).map(term).collect::<Option<Vec<_>>>()?;
        writer.sum(terms.into_iter().chain([(base.into(), None)])).filter(|_| self.problem.goal.is_none())
    }

    fn write(&self, template: &Template, values: &[u64], indexes: bool) -> Option<Words> {
        let (writer, word) = (Writer(&self.problem.machine), self.problem.machine.word());
        let mut words = writer.fill(template, std::slice::from_ref(&self.key), values)?;
        if indexes {
            let field = |(case, &key): (&Case, &u64)| {
                Some(
                    (case.output[0].wrapping_sub(self.least) & word.mask())
                        << (template.evaluate(word, &[key], values)? * u64::from(self.width)),
                )
            };
            let table = self
                .problem
                .cases
                .narrow
                .iter()
                .zip(&self.keys)
                .map(field)
                .try_fold(0, |table, field| Some(table | field?))?;
            let shifted = writer.binary(
                Op::Shr,
                writer.word(table)?,
                writer.scaled(Op::Mul, words, &self.width.into())?,
            )?;
            words = writer.binary(Op::And, shifted, writer.word((1 << self.width) - 1)?)?;
        }
        writer.sum([(1.into(), Some(words)), (word.decode(self.least).into(), None)])
    }
}

/// The inputs as the digits of one number.
fn key(problem: &Problem) -> Option<(Words, Vec<u64>)> {
    let (writer, word, cases) = (Writer(&problem.machine), problem.machine.word(), &problem.cases.narrow);
    let (mut words, mut keys) =
        (writer.leaf(Expr::Input(0))?, cases.iter().map(|case| case.inputs[0]).collect::<Vec<_>>());
    for input in 1..problem.cases.inputs() {
        let digits = || cases.iter().map(|case| word.decode(case.inputs[input]));
        let base = word.encode(&(digits().max()? - digits().min()? + 1).into())?;
        let next = |(&key, case): (&u64, &Case)| {
            word.checked(Op::Add, word.checked(Op::Mul, key, base)?, case.inputs[input])
        };
        keys = keys.iter().zip(cases).map(next).collect::<Option<_>>()?;
        words = writer.binary(
            Op::Add,
            writer.binary(Op::Mul, words, writer.word(base)?)?,
            writer.leaf(Expr::Input(input))?,
        )?;
    }
    Some((words, keys))
}
