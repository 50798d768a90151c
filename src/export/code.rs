//! The layout that all languages share: parentheses, numbers and indentation.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use super::tree::Operation;
use crate::machine::{Op, Word};

/// An expression of some language. It displays with the parentheses that any of the languages needs,
/// and with those around bit operations that readers and C compilers ask for.
pub(super) enum Code {
    /// A name, a number or a call.
    Atom(String),
    Prefix(String, Box<Code>),
    Infix(Box<Code>, &'static str, Box<Code>),
    /// Binds more loosely than any operator.
    Conditional(String),
}

/// Kinds of operator, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Bits,
    Comparison,
    Sum,
    Product,
    Power,
}

impl Code {
    pub fn atom(text: impl Into<String>) -> Self {
        Self::Atom(text.into())
    }

    /// Large unsigned constants are mostly patterns of bits, so they are in hex unless they are round.
    pub fn number(word: Word, bits: u64) -> Self {
        match word.decode(bits) {
            value @ ..0 => Self::Atom((-value).to_string()).after("-"),
            value @ 0xFFFF.. if !word.is_signed() && value % 1000 != 0 => Self::Atom(format!("{value:#X}")),
            value => Self::Atom(value.to_string()),
        }
    }

    pub fn call(name: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::Atom(format!("{name}({})", list(arguments)))
    }

    pub fn after(self, prefix: impl Into<String>) -> Self {
        Self::Prefix(prefix.into(), Box::new(self))
    }

    pub fn infix(self, symbol: &'static str, right: Self) -> Self {
        Self::Infix(Box::new(self), symbol, Box::new(right))
    }

    /// The text, in parentheses unless it is an atom.
    pub fn tight(&self) -> String {
        self.enclosed_if(!matches!(self, Self::Atom(_)))
    }

    /// An assignment to `target`, in the form `a += b` where there is one.
    pub fn assigned_to(&self, target: &str) -> String {
        match self {
            Self::Infix(left, symbol, right)
                if left.to_string() == target && level(symbol) != Level::Comparison =>
            {
                format!("{target} {symbol}= {right}")
            }
            _ => format!("{target} = {self}"),
        }
    }

    fn operand_of(&self, outer: &str, is_left: bool) -> String {
        self.enclosed_if(match *self {
            Self::Atom(_) => false,
            _ if level(outer) == Level::Power => true,
            Self::Prefix(..) => false,
            Self::Conditional(_) => true,
            Self::Infix(_, inner, _) => match (level(outer), level(inner)) {
                (Level::Bits, _) => !(is_left && inner == outer),
                (_, Level::Bits | Level::Comparison) => true,
                (outer, inner) => inner < outer || inner == outer && !is_left,
            },
        })
    }

    fn enclosed_if(&self, needed: bool) -> String {
        if needed { format!("({self})") } else { self.to_string() }
    }
}

impl Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Atom(text) | Self::Conditional(text) => f.write_str(text),
            Self::Prefix(prefix, operand) => write!(f, "{prefix}{}", operand.tight()),
            Self::Infix(left, symbol, right) => {
                write!(f, "{} {symbol} {}", left.operand_of(symbol, true), right.operand_of(symbol, false))
            }
        }
    }
}

fn level(symbol: &str) -> Level {
    match symbol {
        "**" => Level::Power,
        "*" | "/" | "//" | "%" => Level::Product,
        "+" | "-" => Level::Sum,
        "&" | "|" | "^" | "<<" | ">>" => Level::Bits,
        _ => Level::Comparison,
    }
}

/// The usual operator for an operation, or the usual name if it has none.
pub(super) fn symbol(operation: Operation) -> &'static str {
    match operation {
        Operation::Binary(Op::Add) => "+",
        Operation::Binary(Op::Sub) | Operation::Negate => "-",
        Operation::Binary(Op::Mul) => "*",
        Operation::Binary(Op::Div) => "/",
        Operation::Binary(Op::Mod) => "%",
        Operation::Binary(Op::And) => "&",
        Operation::Binary(Op::Or) => "|",
        Operation::Binary(Op::Xor) => "^",
        Operation::Binary(Op::Shl) => "<<",
        Operation::Binary(Op::Shr) => ">>",
        Operation::Binary(Op::Sar) => "sar",
        Operation::Binary(Op::Eq) => "==",
        Operation::Binary(Op::Ne) => "!=",
        Operation::Binary(Op::Lt) => "<",
        Operation::Binary(Op::Le) => "<=",
        Operation::Binary(Op::Min) => "min",
        Operation::Binary(Op::Max) => "max",
        Operation::Binary(op) | Operation::Function(op) => {
            op.function_name().expect("the rest are functions")
        }
        Operation::Mirrored(Op::Lt) => ">",
        Operation::Mirrored(_) => ">=",
        Operation::Complement => "~",
        Operation::Abs => "abs",
        Operation::Select => "?",
        Operation::Pick | Operation::Ago => "input",
        Operation::Opaque => "opaque",
    }
}

/// The items with commas between them.
pub(super) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// The lines of a function, and the definitions that they call.
#[derive(Default)]
pub(super) struct Page {
    pub helpers: BTreeSet<String>,
    pub depth: usize,
    lines: Vec<String>,
}

impl Page {
    pub fn line(&mut self, text: impl Display) {
        self.lines.push(format!("{}{text}", "    ".repeat(self.depth)));
    }

    /// Starts a block in braces.
    pub fn open(&mut self, header: impl Display) {
        self.line(format!("{header} {{"));
        self.depth += 1;
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    /// The helpers and then the lines, with `gap` after each helper and no newline at the end.
    pub fn text(self, gap: &str) -> String {
        self.helpers.into_iter().chain([self.lines.join("\n")]).collect::<Vec<_>>().join(gap)
    }
}
