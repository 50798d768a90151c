//! The expression language of machine files.

use super::{Action, Control, Expr, Hole, MAX_INPUTS, Op, Template, Word, parse_integer, read_integer};
use crate::error::refuse;
use crate::{Error, Result};

/// Bounds the depth of every recursion over an expression, and the registers that one needs.
const MAX_TOKENS: usize = 100;
const MAX_HOLES: usize = 8;

/// Binary operators, loosest first. As in Rust and Python, bit operations bind tighter than comparisons.
const PRECEDENCE: [&[&str]; 9] = [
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

/// Reads one expression over some names, which are its popped values, and nothing else.
pub(crate) fn parse_expression(text: &str, word: Word, names: &[&str]) -> Result<Expr> {
    whole_expression(&mut Parser::new(text, word, names)?)
}

/// Likewise, where `?` is a hole for any constant, and `?[1..255]` one for those.
pub(crate) fn parse_template(text: &str, word: Word, names: &[&str]) -> Result<Template> {
    let mut parser = Parser { holes: Some(Vec::new()), ..Parser::new(text, word, names)? };
    let expression = whole_expression(&mut parser)?;
    match parser.holes.filter(|holes| (1..=MAX_HOLES).contains(&holes.len())) {
        Some(holes) => Ok(Template::new(expression, holes, names.len(), word)),
        None => refuse!(
            "a template has 1 to {MAX_HOLES} holes, each written `?` or with a range, as in `?[1..255]`"
        ),
    }
}

fn whole_expression(parser: &mut Parser) -> Result<Expr> {
    let names = parser.popped;
    let expression = parser.expression().and_then(|expr| {
        let is_foreign = |part: &Expr| {
            !matches!(part, Expr::Const(_) | Expr::Popped(_) | Expr::Binary(..) | Expr::Select(_))
        };
        match parser.peek() {
            Some("=") => refuse!("unexpected `=`; a comparison is `==`"),
            Some(extra) => refuse!("unexpected `{extra}`"),
            None if expr.any(&is_foreign) => {
                refuse!("unknown name: `i`, `j`, `cell`, `read` and `input` belong to instructions")
            }
            None => Ok(expr),
        }
    });
    expression.map_err(|error| match error.to_string() {
        cause if cause.starts_with("unknown name") => {
            Error::input(format!("{cause}; the names are {}", names.join(", ")))
        }
        _ => error,
    })
}

/// Parses one field of an instruction.
pub(super) struct Parser<'a> {
    tokens: Vec<&'a str>,
    next: usize,
    word: Word,
    popped: &'a [&'a str],
    /// Those so far, if the text may have any.
    holes: Option<Vec<Hole>>,
}

impl<'a> Parser<'a> {
    /// `popped` names the values that the instruction pops.
    pub fn new(text: &'a str, word: Word, popped: &'a [&'a str]) -> Result<Self> {
        let mut tokens = Vec::new();
        let mut rest = text.trim_start();
        while let Some(first) = rest.chars().next() {
            let in_name = |c: char| c.is_alphanumeric() || c == '_';
            let length = if in_name(first) {
                rest.find(|c| !in_name(c)).unwrap_or(rest.len())
            } else if PRECEDENCE.iter().copied().flatten().any(|op| op.len() == 2 && rest.starts_with(op)) {
                2
            } else {
                first.len_utf8()
            };
            tokens.push(&rest[..length]);
            rest = rest[length..].trim_start();
            if tokens.len() > MAX_TOKENS {
                refuse!("an expression may have at most {MAX_TOKENS} symbols");
            }
        }
        Ok(Self { tokens, next: 0, word, popped, holes: None })
    }

    /// Expressions set apart by spaces or, where that would be ambiguous, by commas.
    pub fn values(mut self) -> Result<Vec<Expr>> {
        let mut values = Vec::new();
        while self.peek().is_some() {
            values.push(self.expression()?);
            self.accept(",");
        }
        Ok(values)
    }

    /// Statements set apart by semicolons.
    pub fn actions(mut self) -> Result<Vec<Action>> {
        let mut actions = Vec::new();
        while let Some(verb) = self.peek() {
            self.next += 1;
            actions.push(match verb {
                "require" => Action::Require(self.expression()?),
                "print" => Action::Print(self.expression()?),
                "cell" => {
                    self.expect("=")?;
                    Action::SetCell(self.expression()?)
                }
                "move" => {
                    let sign = if self.accept("-") { -1 } else { 1 };
                    match self.take()?.parse::<u8>() {
                        Ok(distance) => Action::Move(sign * i32::from(distance)),
                        Err(_) => refuse!("`move` takes a number from -255 to 255"),
                    }
                }
                _ => refuse!(
                    "expected a stack effect such as `a b -- a + b`, or one of `cell = ...`, \
                     `move`, `print` and `require`, but found `{verb}`"
                ),
            });
            if self.peek().is_some() {
                self.expect(";")?;
            }
        }
        Ok(actions)
    }

    /// `repeat COUNT` or `while CONDITION`.
    pub fn opener(mut self) -> Result<Control> {
        let control = match self.take()? {
            "repeat" => Control::Repeat(self.expression()?),
            "while" => Control::While(self.expression()?),
            other => refuse!("a loop opens with `repeat` or `while`, not `{other}`"),
        };
        self.finish(control)
    }

    /// A single expression.
    pub fn value(mut self) -> Result<Expr> {
        let value = self.expression()?;
        self.finish(value)
    }

    fn finish<T>(self, parsed: T) -> Result<T> {
        match self.peek() {
            Some(extra) => refuse!("unexpected `{extra}`"),
            None => Ok(parsed),
        }
    }

    fn expression(&mut self) -> Result<Expr> {
        let condition = self.binary(0)?;
        if !self.accept("?") {
            return Ok(condition);
        }
        let yes = self.expression()?;
        self.expect(":")?;
        Ok(Expr::select(condition, yes, self.expression()?))
    }

    fn binary(&mut self, level: usize) -> Result<Expr> {
        let Some(symbols) = PRECEDENCE.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while let Some(symbol) = self.peek().filter(|token| symbols.contains(token)) {
            self.next += 1;
            left = combine(symbol, left, self.binary(level + 1)?);
            if symbols.contains(&"==") && self.peek().is_some_and(|token| symbols.contains(&token)) {
                refuse!("comparisons do not chain; join them with `&&`");
            }
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expr> {
        let token = self.take()?;
        if let Some(position) = self.popped.iter().position(|name| *name == token) {
            return Ok(Expr::Popped(position));
        }
        Ok(match token {
            // The magnitude of the lowest signed word does not fit by itself.
            "-" if let Some(bits) =
                self.peek().and_then(parse_integer).and_then(|n| self.word.encode(&-n)) =>
            {
                self.next += 1;
                Expr::Const(bits)
            }
            "-" => match self.unary()? {
                Expr::Const(bits) if !self.word.faults(Op::Sub, 0, bits) => {
                    Expr::Const(self.word.apply(Op::Sub, 0, bits))
                }
                value => Expr::binary(Op::Sub, Expr::Const(0), value),
            },
            "~" => Expr::binary(Op::Xor, self.unary()?, Expr::Const(self.word.mask())),
            "!" => Expr::binary(Op::Eq, self.unary()?, Expr::Const(0)),
            "(" => {
                let inner = self.expression()?;
                self.expect(")")?;
                inner
            }
            "?" if self.holes.is_some() => self.hole()?,
            "cell" => Expr::Cell,
            "read" => Expr::Read,
            "i" => Expr::Index(0),
            "j" => Expr::Index(1),
            "input" => match self.arguments()? {
                [Expr::Const(number)] if number < MAX_INPUTS as u64 => Expr::Input(number as usize),
                [number] => Expr::InputAt(Box::new(number)),
            },
            "min" => Expr::Binary(Op::Min, Box::new(self.arguments()?)),
            "max" => Expr::Binary(Op::Max, Box::new(self.arguments()?)),
            "sar" => Expr::Binary(Op::Sar, Box::new(self.arguments()?)),
            _ if !self.word.is_signed() && (token == "abs" || Op::function_named(token).is_some()) => {
                refuse!("`{token}` needs a signed word")
            }
            _ if let Some(op) = Op::function_named(token) => match op.arity() {
                1 => self.arguments().map(|[value]| Expr::binary(op, value, Expr::Const(0)))?,
                _ => Expr::Binary(op, Box::new(self.arguments()?)),
            },
            "abs" => match self.arguments()? {
                // `abs` holds its operand twice, so nesting it would double the size each time.
                [value] if value.any(&|part| part.as_abs().is_some()) => refuse!("`abs` does not nest"),
                [value] => Expr::binary(Op::Max, value.clone(), Expr::binary(Op::Sub, Expr::Const(0), value)),
            },
            _ => match read_integer(token)? {
                Some(value) => Expr::Const(self.word.fit(&value)?),
                None if token.starts_with(char::is_alphabetic) => refuse!("unknown name `{token}`"),
                None if token == "*" => refuse!("expected a value, but found `*`; a power is `pow(a, b)`"),
                None => refuse!("expected a value, but found `{token}`"),
            },
        })
    }

    fn hole(&mut self) -> Result<Expr> {
        let (low, high) = self.word.range();
        let mut hole = Hole { low, high, is_flat: self.accept("[") };
        if hole.is_flat {
            hole.low = self.bound()?;
            [".", "."].into_iter().try_for_each(|dot| self.expect(dot))?;
            hole.high = self.bound()?;
            self.expect("]")?;
        }
        if hole.low > hole.high {
            refuse!("the range from {} to {} is empty", hole.low, hole.high);
        }
        let holes = self.holes.get_or_insert_default();
        holes.push(hole);
        Ok(Expr::Popped(self.popped.len() + holes.len() - 1))
    }

    fn bound(&mut self) -> Result<i128> {
        match self.unary()? {
            Expr::Const(bits) => Ok(self.word.decode(bits)),
            _ => refuse!("a range is two integers, as in `?[1..255]`"),
        }
    }

    fn arguments<const N: usize>(&mut self) -> Result<[Expr; N]> {
        let mut arguments = [const { Expr::Const(0) }; N];
        for (position, argument) in arguments.iter_mut().enumerate() {
            self.expect(if position == 0 { "(" } else { "," })?;
            *argument = self.expression()?;
        }
        self.expect(")")?;
        Ok(arguments)
    }

    fn peek(&self) -> Option<&'a str> {
        self.tokens.get(self.next).copied()
    }

    fn take(&mut self) -> Result<&'a str> {
        let Some(token) = self.peek() else { refuse!("the expression ends too soon") };
        self.next += 1;
        Ok(token)
    }

    fn accept(&mut self, symbol: &str) -> bool {
        let found = self.peek() == Some(symbol);
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, symbol: &str) -> Result<()> {
        match self.peek() {
            _ if self.accept(symbol) => Ok(()),
            Some(other) => refuse!("expected `{symbol}`, but found `{other}`"),
            None => refuse!("expected `{symbol}` before the end"),
        }
    }
}

fn combine(symbol: &str, a: Expr, b: Expr) -> Expr {
    let op = match symbol {
        "||" => return Expr::select(a, Expr::Const(1), b.truth()),
        "&&" => return Expr::select(a, b.truth(), Expr::Const(0)),
        ">" => return Expr::binary(Op::Lt, b, a),
        ">=" => return Expr::binary(Op::Le, b, a),
        "==" => Op::Eq,
        "!=" => Op::Ne,
        "<" => Op::Lt,
        "<=" => Op::Le,
        "|" => Op::Or,
        "^" => Op::Xor,
        "&" => Op::And,
        "<<" => Op::Shl,
        ">>" => Op::Shr,
        "+" => Op::Add,
        "-" => Op::Sub,
        "*" => Op::Mul,
        "/" => Op::Div,
        "%" => Op::Mod,
        _ => unreachable!("`{symbol}` is not in the precedence table"),
    };
    Expr::binary(op, a, b)
}
