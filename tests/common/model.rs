//! The tests' own description of a machine, which shares no code with the library.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use levin_jit::Machine;

/// Binary operators as a machine file writes them, loosest first.
pub const OPERATORS: [&[&str]; 9] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
/// The functions of the signed word, with the number of their operands.
pub const FUNCTIONS: [(&str, usize); 10] = [
    ("pow", 2),
    ("gcd", 2),
    ("binomial", 2),
    ("sqrt", 1),
    ("bits", 1),
    ("prime", 1),
    ("is_prime", 1),
    ("divisors", 1),
    ("sigma", 1),
    ("totient", 1),
];
const POPPED: [&str; 4] = ["a", "b", "c", "d"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Word {
    I64,
    Unsigned(u32),
}

impl Word {
    pub const ALL: [Self; 5] =
        [Self::I64, Self::Unsigned(8), Self::Unsigned(16), Self::Unsigned(32), Self::Unsigned(64)];

    pub fn of(machine: &Machine) -> Self {
        if machine.word().is_signed() { Self::I64 } else { Self::Unsigned(machine.word().bits()) }
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::I64 => 64,
            Self::Unsigned(bits) => bits,
        }
    }

    pub fn range(self) -> RangeInclusive<i128> {
        match self {
            Self::I64 => i64::MIN.into()..=i64::MAX.into(),
            Self::Unsigned(bits) => 0..=(1 << bits) - 1,
        }
    }
}

#[derive(Debug, Clone)]
pub enum Expr {
    Const(i128),
    /// 0 is the deepest.
    Popped(usize),
    Input(usize),
    /// 0 is `i`, and 1 is `j`.
    Index(usize),
    Cell,
    Read,
    /// An operator or a function, named as in a machine file, and its operands.
    Apply(&'static str, Vec<Expr>),
}

impl Expr {
    pub fn reads(&self) -> bool {
        match self {
            Self::Apply(_, operands) => operands.iter().any(Self::reads),
            leaf => matches!(leaf, Self::Read),
        }
    }

    /// The text, in brackets only if it binds less tightly than `context`, so that precedence is tested too.
    fn text(&self, context: usize) -> String {
        let (name, operands) = match self {
            Self::Const(value) => return value.to_string(),
            Self::Popped(position) => return POPPED[*position].into(),
            Self::Input(number) => return format!("input({number})"),
            Self::Index(outwards) => return ["i", "j"][*outwards].into(),
            Self::Cell => return "cell".into(),
            Self::Read => return "read".into(),
            Self::Apply(name, operands) => (*name, &operands[..]),
        };
        let level = OPERATORS.iter().position(|names| names.contains(&name)).map_or(0, |row| row + 1);
        let text = match operands {
            _ if name.starts_with(char::is_alphabetic) => return format!("{name}({})", list(operands, ", ")),
            [a] => return format!("{name} {}", a.text(usize::MAX)),
            [a, b] => {
                let chains = !OPERATORS[level - 1].contains(&"==");
                format!("{} {name} {}", a.text(level + usize::from(!chains)), b.text(level + 1))
            }
            [condition, yes, no] => format!("{} ? {yes} : {no}", condition.text(1)),
            _ => unreachable!("no operator has more operands"),
        };
        if level < context { format!("({text})") } else { text }
    }
}

#[derive(Debug, Clone)]
pub enum Action {
    Require(Expr),
    Print(Expr),
    SetCell(Expr),
    Move(i32),
}

#[derive(Debug, Clone, Default)]
pub enum Control {
    #[default]
    Next,
    Repeat(Expr),
    While(Expr),
    Close,
    Halt,
}

#[derive(Debug, Clone, Default)]
pub struct Effect {
    pub pops: usize,
    pub actions: Vec<Action>,
    pub pushes: Vec<Expr>,
    pub steps: Option<Expr>,
    pub control: Control,
}

impl Effect {
    pub fn stack(pops: usize, pushes: impl IntoIterator<Item = Expr>) -> Self {
        Self { pops, pushes: pushes.into_iter().collect(), ..Self::default() }
    }

    pub fn acting(action: Action) -> Self {
        Self { actions: vec![action], ..Self::default() }
    }

    pub fn then(self, control: Control) -> Self {
        Self { control, ..self }
    }
}

#[derive(Debug, Clone)]
pub struct Instruction {
    pub name: String,
    pub effect: Effect,
    pub in_loop: Option<Effect>,
}

impl Instruction {
    pub fn new(name: impl Display, effect: Effect) -> Self {
        Self { name: name.to_string(), effect, in_loop: None }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Tape {
    pub cells: usize,
    pub start: usize,
}

/// A machine. It displays as a machine file.
#[derive(Debug, Clone)]
pub struct Model {
    pub word: Word,
    /// Whether programs are words with spaces between them, or else characters.
    pub spaced: bool,
    pub tape: Option<Tape>,
    pub instructions: Vec<Instruction>,
}

impl Model {
    /// What the library makes of the model's file.
    pub fn machine(&self) -> Machine {
        Machine::parse("model", &self.to_string()).unwrap_or_else(|error| panic!("{error}\n{self}"))
    }
}

fn list(items: &[impl Display], separator: &str) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

impl Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(0))
    }
}

impl Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Require(value) => write!(f, "require {value}"),
            Self::Print(value) => write!(f, "print {value}"),
            Self::SetCell(value) => write!(f, "cell = {value}"),
            Self::Move(by) => write!(f, "move {by}"),
        }
    }
}

impl Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (popped, pushed) = (POPPED[..self.pops].join(" "), list(&self.pushes, ", "));
        write!(f, r#"stack = "{popped} -- {pushed}", do = "{}""#, list(&self.actions, "; "))?;
        if let Some(steps) = &self.steps {
            write!(f, r#", steps = "{steps}""#)?;
        }
        match &self.control {
            Control::Next => Ok(()),
            Control::Repeat(count) => write!(f, r#", opens = "repeat {count}""#),
            Control::While(condition) => write!(f, r#", opens = "while {condition}""#),
            Control::Close => write!(f, ", closes = true"),
            Control::Halt => write!(f, ", halts = true"),
        }
    }
}

impl Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.word == Word::I64 { 'i' } else { 'u' };
        writeln!(f, "format = 1\nword = \"{sign}{}\"", self.word.bits())?;
        writeln!(f, "spelling = \"{}\"", if self.spaced { "words" } else { "characters" })?;
        if let Some(Tape { cells, start }) = self.tape {
            writeln!(f, "tape = {{ cells = {cells}, start = {start} }}")?;
        }
        writeln!(f, "[instructions]")?;
        for Instruction { name, effect, in_loop } in &self.instructions {
            let in_loop = in_loop.as_ref().map(|effect| format!(", in_loop = {{ {effect} }}"));
            writeln!(f, "\"{name}\" = {{ {effect}{} }}", in_loop.unwrap_or_default())?;
        }
        Ok(())
    }
}
