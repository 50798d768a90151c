//! A task in the words of one machine.

use num_bigint::BigInt;

use super::order::sort;
use super::{Example, Task};
use crate::error::refuse;
use crate::machine::{MAX_INPUTS, Machine, Word};
use crate::{Error, Result};

/// One example whose values all fit the word.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Case {
    pub inputs: Vec<u64>,
    pub output: Vec<u64>,
}

impl Case {
    /// The largest absolute value among the inputs.
    pub fn magnitude(&self, word: Word) -> u64 {
        self.inputs.iter().map(|&bits| word.decode(bits).unsigned_abs() as u64).max().unwrap_or(0)
    }
}

/// The distinct examples, in an order that depends on their contents alone.
#[derive(Debug)]
pub(crate) struct Cases {
    /// Never empty. Cheap and telling ones come first.
    pub narrow: Vec<Case>,
    /// Examples beyond a signed word, which are checked on big integers after a hit.
    pub wide: Vec<Example>,
    pub prefix: bool,
}

impl Cases {
    pub fn new(task: &Task, machine: &Machine) -> Result<Self> {
        Self::encode(task, machine).map_err(|error| task.name.iter().fold(error, Error::in_file))
    }

    fn encode(task: &Task, machine: &Machine) -> Result<Self> {
        let word = machine.word();
        let (mut narrow, mut wide) = (Vec::new(), Vec::new());
        for example in distinct(task, machine)? {
            let encode =
                |values: &[_]| values.iter().map(|value| word.fit(value)).collect::<Result<Vec<_>>>();
            match encode(&example.inputs)
                .and_then(|inputs| Ok(Case { inputs, output: encode(&example.output)? }))
            {
                Ok(case) => narrow.push(case),
                Err(_) if word.is_signed() => wide.push(example.clone()),
                Err(error) => return Err(example.locate(error)),
            }
        }
        if narrow.is_empty() {
            refuse!("a search needs at least one example whose values fit in 64 bits");
        }
        if machine.prints {
            narrow.iter().try_for_each(|case| check_printable(&case.output, machine))?;
        }
        sort(&mut narrow, word);
        Ok(Self { narrow, wide, prefix: task.prefix })
    }

    /// The one case of a string that the output must start with. It may be empty.
    pub fn of_string(symbols: &[BigInt], machine: &Machine) -> Result<Self> {
        let output = symbols.iter().map(|symbol| machine.word().fit(symbol)).collect::<Result<Vec<_>>>()?;
        check_printable(&output, machine)?;
        Ok(Self { narrow: vec![Case { inputs: Vec::new(), output }], wide: Vec::new(), prefix: true })
    }

    pub fn inputs(&self) -> usize {
        self.narrow[0].inputs.len()
    }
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

/// Checks the examples against each other and the machine, and sorts them by their inputs.
fn distinct<'a>(task: &'a Task, machine: &Machine) -> Result<Vec<&'a Example>> {
    let Some(first) = task.examples.first() else { refuse!("there are no examples") };
    let (inputs, name) = (first.inputs.len(), machine.name());
    if let Some(ragged) = task.examples.iter().find(|example| example.inputs.len() != inputs) {
        return Err(ragged.locate(Error::input(format!(
            "one example has {inputs} inputs and another {}",
            ragged.inputs.len()
        ))));
    }
    if inputs > MAX_INPUTS {
        refuse!("there are {inputs} input columns, and a search takes at most {MAX_INPUTS}");
    }
    if inputs > machine.inputs {
        refuse!("`{name}` can read {} inputs, and each example has {inputs}", machine.inputs);
    }
    if first.output.is_empty() {
        refuse!("the output to print is empty");
    }
    if !machine.prints && (task.prefix || first.output.len() > 1) {
        refuse!(
            "`{name}` cannot print: choose a machine that does, such as `bf`, or give a table of examples"
        );
    }
    let mut examples: Vec<_> = task.examples.iter().collect();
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
    fn locate(&self, error: Error) -> Error {
        self.line.into_iter().fold(error, Error::at_line)
    }
}
