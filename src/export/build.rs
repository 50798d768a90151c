//! From instructions to a tree, naively: every value gets a variable, as does every place on the
//! stack in every loop. So a variable keeps its value until the end of the block that reads it.

use std::borrow::Cow;

use super::tree::{self, Callee, Function, Operation, Passes, Purpose, Statement, Term, Variable};
use crate::Program;
use crate::machine::{Action, Control, Effect, Expr, Instruction, Op, Word};

pub(super) fn function(program: &Program, purpose: Purpose, inputs: usize) -> Function {
    let machine = program.machine();
    let (word, prints) = (machine.word(), machine.prints());
    let mut builder = Builder { purpose, word, prints, inputs, stack: Vec::new(), locals: 0, counted: 0 };
    let mut body = builder.block(&mut program.effects());
    builder.halt(&mut body);
    let has_result = tree::statements(&body).any(|statement| matches!(statement, Statement::Return(Some(_))));
    // With a host, a program may leave a value at one end and none at another.
    tree::rewrite(&mut body, &mut |statement| {
        if has_result && purpose == Purpose::Running && *statement == Statement::Return(None) {
            *statement = Statement::Return(Some(Term::Const(0)));
        }
    });
    let callees = machine.instructions.iter().filter_map(|Instruction { name, effect, .. }| {
        let number = effect.call()?;
        Some((
            number,
            Callee { name: name.clone(), operands: effect.pops, has_result: !effect.pushes.is_empty() },
        ))
    });
    Function {
        purpose,
        word,
        tape: machine.tape,
        prints,
        has_result,
        inputs,
        callees: callees.collect(),
        body,
    }
}

struct Builder {
    purpose: Purpose,
    word: Word,
    prints: bool,
    inputs: usize,
    stack: Vec<Term>,
    locals: usize,
    /// The number of counted loops that are open.
    counted: usize,
}

/// The values that the expressions of one instruction can name.
struct Scope {
    popped: Vec<Term>,
    read: Term,
    reply: Option<Variable>,
}

impl Builder {
    /// Takes instructions up to the closer of the current loop, or to the end.
    fn block<'a>(&mut self, effects: &mut impl Iterator<Item = Cow<'a, Effect>>) -> Vec<Statement> {
        let mut block = Vec::new();
        while let Some(effect) = effects.next() {
            let mut scope = self.execute(&effect, &mut block);
            match &effect.control {
                Control::Next => {}
                Control::Close => break,
                Control::Halt => self.halt(&mut block),
                Control::Repeat(count) => {
                    let (index, count) = (Variable::Index(self.counted), self.term(count, &scope));
                    let carried = self.carry(&mut block);
                    self.counted += 1;
                    block
                        .push(Statement::Loop(Passes::Counted { index, count }, self.body(carried, effects)));
                    self.counted -= 1;
                }
                Control::While(condition) => {
                    let carried = self.carry(&mut block);
                    scope.popped = self.stack[self.stack.len() - effect.pops..].to_vec();
                    let passes = Passes::While(self.term(condition, &scope));
                    block.push(Statement::Loop(passes, self.body(carried, effects)));
                }
            }
        }
        block
    }

    /// Moves the stack into variables that a loop can assign to.
    fn carry(&mut self, block: &mut Vec<Statement>) -> Vec<Variable> {
        let carried: Vec<_> = (0..self.stack.len()).map(|_| self.local()).collect();
        block.push(Statement::Let(self.store(&carried)));
        carried
    }

    fn body<'a>(
        &mut self,
        carried: Vec<Variable>,
        effects: &mut impl Iterator<Item = Cow<'a, Effect>>,
    ) -> Vec<Statement> {
        let mut body = self.block(effects);
        body.push(Statement::Set(self.store(&carried)));
        body
    }

    /// Puts `variables` on the stack, and pairs each with the value that it replaces.
    fn store(&mut self, variables: &[Variable]) -> Vec<(Variable, Term)> {
        let replace = |(&variable, value)| (variable, std::mem::replace(value, Term::Variable(variable)));
        variables.iter().zip(&mut self.stack).map(replace).collect()
    }

    /// Does all of an instruction but its jump.
    fn execute(&mut self, effect: &Effect, block: &mut Vec<Statement>) -> Scope {
        let popped = self.stack.split_off(self.stack.len() - effect.pops);
        let reads = effect.reads() && self.has_inputs();
        let read = if reads { self.bind(Term::Read, block) } else { Term::Const(0) };
        let scope = Scope { popped, read, reply: effect.pushes.contains(&Expr::Reply).then(|| self.local()) };
        block.extend(effect.actions.iter().map(|action| match action {
            Action::Require(value) => Statement::Require(self.term(value, &scope)),
            Action::SetCell(value) => Statement::SetCell(self.term(value, &scope)),
            Action::Print(value) => Statement::Print(self.term(value, &scope)),
            &Action::Call(number) => {
                Statement::Call { number, operands: scope.popped.clone(), result: scope.reply }
            }
            Action::Move(by) => Statement::Move((*by).into()),
        }));
        for value in &effect.pushes {
            let value = self.bind(self.term(value, &scope), block);
            self.stack.push(value);
        }
        scope
    }

    /// Without any, every read gives 0.
    fn has_inputs(&self) -> bool {
        self.inputs > 0 || self.purpose != Purpose::Running
    }

    fn input_at(&self, number: Term) -> Term {
        if self.purpose == Purpose::ReadingSequence {
            Term::Apply(Operation::Ago, vec![number])
        } else if self.has_inputs() {
            let inputs = (0..self.inputs).map(|number| Term::Variable(Variable::Input(number)));
            Term::Apply(Operation::Pick, std::iter::once(number).chain(inputs).collect())
        } else {
            Term::Const(0)
        }
    }

    fn halt(&self, block: &mut Vec<Statement>) {
        let mut result = self.stack.last().cloned();
        if self.prints {
            block.extend(result.take().map(Statement::Print));
        }
        block.push(Statement::Return(result));
    }

    fn bind(&mut self, value: Term, block: &mut Vec<Statement>) -> Term {
        let variable = self.local();
        block.push(Statement::Let(vec![(variable, value)]));
        Term::Variable(variable)
    }

    fn local(&mut self) -> Variable {
        self.locals += 1;
        Variable::Local(self.locals)
    }

    /// Also recovers the notation that the parser of machine files reduced to binary operations.
    fn term(&self, expr: &Expr, scope: &Scope) -> Term {
        let apply = |operation, operands: &[&Expr]| {
            Term::Apply(operation, operands.iter().map(|operand| self.term(operand, scope)).collect())
        };
        match expr {
            Expr::Const(bits) => Term::Const(*bits),
            Expr::Popped(position) => scope.popped[*position].clone(),
            Expr::Input(number @ 1..) if self.purpose == Purpose::ReadingSequence => {
                self.input_at(Term::Const(*number as u64))
            }
            Expr::Input(number) => Term::Variable(Variable::Input(*number)),
            Expr::InputAt(number) => self.input_at(self.term(number, scope)),
            Expr::Index(outwards) => Term::Variable(Variable::Index(self.counted - 1 - outwards)),
            Expr::Cell => Term::Cell,
            Expr::Read => scope.read.clone(),
            Expr::Reply => Term::Variable(scope.reply.expect("a result has a variable")),
            Expr::Select(parts) => apply(Operation::Select, &parts.each_ref()),
            _ if let Some(value) = expr.as_abs().filter(|_| self.word.is_signed()) => {
                apply(Operation::Abs, &[value])
            }
            Expr::Binary(op, parts) => match (*op, &parts[0], &parts[1]) {
                (Op::Sub, Expr::Const(0), a) => apply(Operation::Negate, &[a]),
                (Op::Xor, a, &Expr::Const(bits)) if bits == self.word.mask() => {
                    apply(Operation::Complement, &[a])
                }
                (Op::Lt | Op::Le, a, b) if reads_backwards(a, b) => apply(Operation::Mirrored(*op), &[b, a]),
                (Op::Sar, a, b) if self.word.is_signed() => apply(Operation::Binary(Op::Shr), &[a, b]),
                (op, a, b) if op.function().is_some() => {
                    apply(Operation::Function(op), &[a, b][..op.arity()])
                }
                (op, a, b) => apply(Operation::Binary(op), &[a, b]),
            },
        }
    }
}

/// Whether `a < b` was most likely written as `b > a`.
fn reads_backwards(a: &Expr, b: &Expr) -> bool {
    match (a, b) {
        (Expr::Popped(a), Expr::Popped(b)) => a > b,
        _ => matches!(a, Expr::Const(_)),
    }
}
