//! The obvious way to run a program: one instruction at a time, on wide integers.
//!
//! Both backends share their lowering, so only something that has none can find its mistakes.

use levin_jit::{BigInt, Outcome, Program, Status};

use super::functions;
use super::model::{Action, Control, Effect, Expr, FUNCTIONS, Instruction, Model, Word};

/// A run, from which the outcome under any smaller budget follows.
#[derive(Debug)]
pub struct Trace {
    pub status: Status,
    pub steps: u64,
    /// Each value with the step that gave it.
    output: Vec<(u64, i128)>,
}

impl Trace {
    /// What [`Program::run`] must return. If the traced run was out of steps, `budget` is at most its own.
    pub fn outcome(&self, budget: u64) -> Outcome {
        let in_time = self.output.iter().filter(|&&(step, _)| step <= budget);
        Outcome {
            status: if self.steps > budget { Status::OutOfSteps } else { self.status },
            output: in_time.map(|&(_, value)| BigInt::from(value)).collect(),
            steps: self.steps.min(budget),
            fallback: None,
        }
    }
}

/// Runs a program of the machine that `model` describes.
pub fn run(model: &Model, program: &Program, arguments: &[BigInt], budget: u64) -> Trace {
    let code = instructions(model, &program.to_string());
    let mut state = State {
        word: model.word,
        arguments: arguments.iter().map(|value| value.try_into().unwrap()).collect(),
        tape: vec![0; model.tape.map_or(0, |tape| tape.cells)],
        head: model.tape.map_or(0, |tape| tape.start),
        stack: Vec::new(),
        loops: Vec::new(),
        popped: Vec::new(),
        reads: 0,
        next: 0,
        steps: 0,
        output: Vec::new(),
    };
    let status = loop {
        if state.steps > budget {
            break Status::OutOfSteps;
        } else if state.next == code.len() {
            state.output.extend(state.stack.iter().map(|&value| (state.steps, value)));
            break Status::Halted;
        } else if state.steps == budget {
            break Status::OutOfSteps;
        } else if state.step(&code).is_none() {
            break if state.steps > budget { Status::OutOfSteps } else { Status::Fault };
        }
    };
    Trace { status, steps: state.steps.min(budget), output: state.output }
}

fn instructions(model: &Model, text: &str) -> Vec<Instruction> {
    let names: Vec<&str> =
        if model.spaced { text.split_whitespace().collect() } else { text.matches(|_| true).collect() };
    let instruction = |name: &str| match model.instructions.iter().find(|known| known.name == name) {
        Some(known) => known.clone(),
        None => Instruction::new(name, Effect::stack(0, [Expr::Const(name.parse().expect(name))])),
    };
    names.into_iter().map(instruction).collect()
}

fn behaviour(instruction: &Instruction, in_loop: bool) -> &Effect {
    instruction.in_loop.as_ref().filter(|_| in_loop).unwrap_or(&instruction.effect)
}

fn reads(effect: &Effect) -> bool {
    let in_action = |action: &Action| match action {
        Action::Require(value) | Action::Print(value) | Action::SetCell(value) => value.reads(),
        Action::Move(_) => false,
    };
    effect.actions.iter().any(in_action)
        || effect.pushes.iter().chain(&effect.steps).any(Expr::reads)
        || matches!(&effect.control, Control::Repeat(count) if count.reads())
}

struct Loop<'a> {
    body: usize,
    kind: Kind<'a>,
}

enum Kind<'a> {
    Counted { pass: i128, count: i128 },
    While { condition: &'a Expr, pops: usize },
}

/// A method that returns `None` has faulted.
struct State<'a> {
    word: Word,
    arguments: Vec<i128>,
    tape: Vec<i128>,
    head: usize,
    stack: Vec<i128>,
    loops: Vec<Loop<'a>>,
    popped: Vec<i128>,
    reads: usize,
    next: usize,
    steps: u64,
    output: Vec<(u64, i128)>,
}

impl<'a> State<'a> {
    fn step(&mut self, code: &'a [Instruction]) -> Option<()> {
        let effect = behaviour(&code[self.next], !self.loops.is_empty());
        self.steps += 1;
        self.next += 1;
        self.reads += usize::from(reads(effect));
        self.popped = self.stack.split_off(self.stack.len() - effect.pops);
        for action in &effect.actions {
            match action {
                Action::Require(value) => _ = self.evaluate(value).filter(|&value| value != 0)?,
                Action::Print(value) => self.output.push((self.steps, self.evaluate(value)?)),
                Action::SetCell(value) => self.tape[self.head] = self.evaluate(value)?,
                Action::Move(by) => {
                    self.head =
                        self.head.checked_add_signed(*by as isize).filter(|&to| to < self.tape.len())?;
                }
            }
        }
        for value in &effect.pushes {
            self.stack.push(self.evaluate(value)?);
        }
        let count = if let Control::Repeat(count) = &effect.control { self.evaluate(count)? } else { 0 };
        if let Some(steps) = &effect.steps {
            self.steps += self.evaluate(steps)?.clamp(0, 1 << 32) as u64;
        }
        match &effect.control {
            Control::Next => {}
            Control::Halt => self.next = code.len(),
            Control::Repeat(_) => self.open(code, Kind::Counted { pass: 0, count })?,
            Control::While(condition) => self.open(code, Kind::While { condition, pops: effect.pops })?,
            Control::Close => {
                let innermost = self.loops.pop().unwrap();
                self.try_pass(innermost)?;
            }
        }
        Some(())
    }

    fn open(&mut self, code: &[Instruction], kind: Kind<'a>) -> Option<()> {
        let mut unclosed = usize::from(!self.try_pass(Loop { body: self.next, kind })?);
        while unclosed > 0 {
            match behaviour(&code[self.next], true).control {
                Control::Repeat(_) | Control::While(_) => unclosed += 1,
                Control::Close => unclosed -= 1,
                Control::Next | Control::Halt => {}
            }
            self.next += 1;
        }
        Some(())
    }

    /// Starts a pass of the loop, if it has one more to make.
    fn try_pass(&mut self, mut open: Loop<'a>) -> Option<bool> {
        let again = match &mut open.kind {
            Kind::Counted { pass, count } => {
                *pass += 1;
                pass <= count
            }
            Kind::While { condition, pops } => {
                self.popped = self.stack[self.stack.len() - *pops..].to_vec();
                self.evaluate(condition)? != 0
            }
        };
        if again {
            self.next = open.body;
            self.loops.push(open);
        }
        Some(again)
    }

    fn evaluate(&self, expr: &Expr) -> Option<i128> {
        let passes = self.loops.iter().filter_map(|open| match open.kind {
            Kind::Counted { pass, .. } => Some(pass),
            Kind::While { .. } => None,
        });
        match expr {
            Expr::Const(value) => Some(*value),
            Expr::Popped(position) => Some(self.popped[*position]),
            Expr::Input(number) => Some(self.arguments[*number]),
            Expr::Index(outwards) => Some(passes.rev().nth(*outwards).unwrap()),
            Expr::Cell => Some(self.tape[self.head]),
            Expr::Read => Some(self.arguments.get(self.reads - 1).copied().unwrap_or(0)),
            Expr::Apply(name, operands) => {
                let operand = |position: usize| self.evaluate(&operands[position]);
                let a = operand(0)?;
                let exact = match (*name, operands.len()) {
                    ("?", 3) => operand(if a != 0 { 1 } else { 2 })?,
                    ("&&", 2) => (a != 0 && operand(1)? != 0).into(),
                    ("||", 2) => (a != 0 || operand(1)? != 0).into(),
                    ("-", 1) => -a,
                    ("~", 1) => !a,
                    ("!", 1) => (a == 0).into(),
                    ("abs", 1) => a.abs(),
                    ("input", 1) => {
                        usize::try_from(a).ok().and_then(|a| self.arguments.get(a)).map_or(0, |&a| a)
                    }
                    known @ (_, count) if FUNCTIONS.contains(&known) => {
                        functions::apply(name, a, operand(count - 1)?)?
                    }
                    _ => binary(self.word, name, a, operand(1)?)?,
                };
                match self.word {
                    Word::I64 => self.word.range().contains(&exact).then_some(exact),
                    Word::Unsigned(bits) => Some(exact.rem_euclid(1 << bits)),
                }
            }
        }
    }
}

/// Exact on a signed word, and right in the low 64 bits on an unsigned one.
fn binary(word: Word, name: &str, a: i128, b: i128) -> Option<i128> {
    let floor = || if b > 0 { a.div_euclid(b) } else { (-a).div_euclid(-b) };
    Some(match name {
        "/" | "%" if b == 0 => return None,
        "<<" | ">>" | "sar" if b < 0 => return None,
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => floor(),
        "%" => a - b * floor(),
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<<" => a << b.min(64),
        "sar" if a >= 1 << (word.bits() - 1) => (a - (1 << word.bits())) >> b.min(64),
        ">>" | "sar" => a >> b.min(64),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        "<=" => (a <= b).into(),
        ">" => (a > b).into(),
        ">=" => (a >= b).into(),
        "min" => a.min(b),
        "max" => a.max(b),
        _ => unreachable!("`{name}` is no binary operator"),
    })
}
