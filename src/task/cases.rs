//! A task in the words of one machine.

use num_bigint::BigInt;
use smallvec::{SmallVec, smallvec};

use super::conditions::identifier;
use super::order::sort;
use super::{Conditions, Example, Task, evaluate};
use crate::error::refuse;
use crate::machine::{Expr, MAX_INPUTS, Machine, Op, Template, Word, parse_template};
use crate::{Error, Result};

/// A few words. They lie in their case, since a large table is sorted and then read in its new order.
pub(crate) type Values = SmallVec<[u64; 3]>;

/// One example whose values all fit the word.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Case {
    pub inputs: Values,
    /// Under conditions, this is one value that stands for any.
    pub output: Values,
    /// Under conditions: the columns that they read, and the place of the case in the task.
    pub columns: Values,
    pub place: usize,
}

impl Case {
    /// The largest absolute value among the inputs.
    pub fn magnitude(&self, word: Word) -> u64 {
        self.inputs.iter().map(|&bits| word.decode(bits).unsigned_abs() as u64).max().unwrap_or(0)
    }
}

/// The distinct examples, in an order that depends on their contents alone.
#[derive(Debug, Clone, Default)]
pub(crate) struct Cases {
    /// Never empty. Cheap and telling ones come first.
    pub narrow: Vec<Case>,
    /// Examples beyond a signed word, which are checked on big integers after a hit.
    pub wide: Vec<Example>,
    pub prefix: bool,
    pub conditions: Option<Conditions>,
    pub template: Option<Template>,
    pub is_whole_domain: bool,
}

impl Cases {
    pub fn new(task: &Task, machine: &Machine) -> Result<Self> {
        Self::encode(task, machine).map_err(|error| task.name.iter().fold(error, Error::in_file))
    }

    fn encode(task: &Task, machine: &Machine) -> Result<Self> {
        let Some(first) = task.examples.first() else { refuse!("there are no examples") };
        check_inputs(task, first.inputs.len(), machine)?;
        let mut cases = match task.conditions(machine.word())? {
            Some(conditions) => Self::under(conditions, task, machine.word())?,
            None => Self::of_outputs(task, machine)?,
        };
        sort(&mut cases, machine.word());
        let names: Vec<_> = task.input_names().iter().map(|name| identifier(name)).collect();
        let parse = |text: &String| {
            parse_template(text, machine.word(), &names.iter().map(String::as_str).collect::<Vec<_>>())
                .map_err(|error| Error::input(format!("in the template `{text}`: {error}")))
        };
        (cases.template, cases.is_whole_domain) =
            (task.template.as_ref().map(parse).transpose()?, task.is_whole_domain);
        Ok(cases)
    }

    fn of_outputs(task: &Task, machine: &Machine) -> Result<Self> {
        let word = machine.word();
        let (mut narrow, mut wide) = (Vec::new(), Vec::new());
        for example in distinct(task, machine)? {
            let case = |inputs| Ok(Case { inputs, output: fit(&example.output, word)?, ..Case::default() });
            match fit(&example.inputs, word).and_then(case) {
                Ok(case) => narrow.push(case),
                Err(_) if word.is_signed() && !machine.has_host() => wide.push(example.clone()),
                Err(error) => return Err(example.locate(error)),
            }
        }
        if narrow.is_empty() {
            refuse!("a search needs at least one example whose values fit in 64 bits");
        }
        if machine.prints {
            narrow.iter().try_for_each(|case| check_printable(&case.output, machine))?;
        }
        Ok(Self { narrow, wide, prefix: task.prefix, ..Self::default() })
    }

    fn under(conditions: Conditions, task: &Task, word: Word) -> Result<Self> {
        task.check_outputs_are_read(&conditions)?;
        let mut narrow = Vec::new();
        for example in task.examples.iter() {
            if let Some(columns) = example.columns(&conditions) {
                let [inputs, columns] = [&example.inputs, &columns]
                    .map(|values| fit(values, word).map_err(|error| example.locate(error)));
                narrow.push(Case {
                    inputs: inputs?,
                    output: smallvec![0],
                    columns: columns?,
                    place: narrow.len(),
                });
            }
        }
        if narrow.is_empty() {
            refuse!("every row has a `?`, so any program would do");
        }
        // A score counts a repeated row twice, and a closure for all rows expects them all.
        if (conditions.score.is_none() || conditions.distinct) && conditions.closures.all.is_none() {
            narrow.sort_unstable();
            narrow.dedup_by(|a, b| (&a.inputs, &a.columns) == (&b.inputs, &b.columns));
        }
        let tabulated = tabulate(&conditions, &narrow, word);
        let clash = tabulated
            .iter()
            .flat_map(|cases| cases.array_windows())
            .find(|[a, b]| a.inputs == b.inputs && a.output != b.output);
        if let Some([a, b]) = clash {
            let inputs: Vec<_> = a.inputs.iter().map(|&bits| word.decode(bits).to_string()).collect();
            refuse!(
                "the check wants both {} and {} for the input {}",
                word.decode(a.output[0]),
                word.decode(b.output[0]),
                inputs.join(", ")
            );
        }
        let conditions = Some(conditions).filter(|_| tabulated.is_none());
        Ok(Self { narrow: tabulated.unwrap_or(narrow), conditions, ..Self::default() })
    }

    /// The one case of a string that the output must start with. It may be empty.
    pub fn of_string(symbols: &[BigInt], machine: &Machine) -> Result<Self> {
        let output = fit(symbols, machine.word())?;
        check_printable(&output, machine)?;
        Ok(Self { narrow: vec![Case { output, ..Case::default() }], prefix: true, ..Self::default() })
    }

    pub fn inputs(&self) -> usize {
        self.narrow[0].inputs.len()
    }
}

fn fit(values: &[BigInt], word: Word) -> Result<Values> {
    values.iter().map(|value| word.fit(value)).collect()
}

/// The cases with their outputs, if the conditions only say what those are. Then every shortcut applies.
fn tabulate(conditions: &Conditions, cases: &[Case], word: Word) -> Option<Vec<Case>> {
    let Some(Expr::Binary(Op::Eq, sides)) = conditions.check.as_ref().filter(|_| conditions.is_check_alone())
    else {
        return None;
    };
    let other = &sides[1 - sides.iter().position(|side| *side == Expr::Popped(0))?];
    let case = |case: &Case| {
        Some(Case {
            inputs: case.inputs.clone(),
            output: smallvec![evaluate(other, word, &case.columns, 0)?],
            ..Case::default()
        })
    };
    (!other.any(&|part| *part == Expr::Popped(0))).then(|| cases.iter().map(case).collect())?
}

fn check_printable(output: &[u64], machine: &Machine) -> Result<()> {
    match output.iter().find(|&&bits| !machine.may_output(bits)) {
        Some(&bits) => refuse!(
            "{} cannot be printed with these instructions of `{}`",
            machine.word().decode(bits),
            machine.name()
        ),
        None => Ok(()),
    }
}

fn check_inputs(task: &Task, inputs: usize, machine: &Machine) -> Result<()> {
    let name = machine.name();
    if let Some(ragged) = task.examples.iter().find(|example| example.inputs.len() != inputs) {
        return Err(ragged.locate(Error::input(format!(
            "one example has {inputs} inputs and another {}",
            ragged.inputs.len()
        ))));
    }
    if task.goal && !machine.has_host() {
        refuse!("`{name}` has no host, and only a host can say that a goal is reached");
    }
    if inputs > MAX_INPUTS {
        refuse!("there are {inputs} input columns, and a search takes at most {MAX_INPUTS}");
    }
    if inputs > machine.inputs {
        refuse!("`{name}` can read {} inputs, and each example has {inputs}", machine.inputs);
    }
    Ok(())
}

/// The examples that have outputs, checked against each other and the machine, and sorted by their inputs.
fn distinct<'a>(task: &'a Task, machine: &Machine) -> Result<Vec<&'a Example>> {
    let mut examples: Vec<_> =
        task.examples.iter().filter(|example| task.goal || !example.output.is_empty()).collect();
    let (Some(first), name) = (examples.first(), machine.name()) else {
        refuse!("no output is given, and no condition on it, so any program would do");
    };
    if !machine.prints && (task.prefix || first.output.len() > 1) {
        refuse!(
            "`{name}` cannot print: choose a machine that does, such as `bf`, or give a table of examples"
        );
    }

    examples.sort_by(|a, b| a.inputs.cmp(&b.inputs));
    if let Some([a, b]) = examples.array_windows().find(|[a, b]| a.inputs == b.inputs && a.output != b.output)
    {
        let inputs: Vec<_> = a.inputs.iter().map(ToString::to_string).collect();
        let elsewhere = a.line.map_or("before".into(), |line| format!("on line {line}"));
        let cause = format!(
            "the input {} gives {} here, but {} {elsewhere}",
            inputs.join(", "),
            b.output[0],
            a.output[0]
        );
        return Err(b.locate(Error::input(cause)));
    }
    examples.dedup_by(|a, b| a.inputs == b.inputs);
    Ok(examples)
}

impl Example {
    /// The columns that conditions read, and zero for the others. With a `?` among them, any output will do.
    pub(super) fn columns(&self, conditions: &Conditions) -> Option<Vec<BigInt>> {
        let cells = self.inputs.iter().map(Some).chain(self.hidden.iter().map(Option::as_ref));
        cells
            .enumerate()
            .map(|(column, cell)| if conditions.reads(column) { cell.cloned() } else { Some(BigInt::ZERO) })
            .collect()
    }
    fn locate(&self, error: Error) -> Error {
        self.line.into_iter().fold(error, Error::at_line)
    }
}
