//! Local simplifications: copies, constants, runs of tape operations and unreachable code.

use std::collections::BTreeMap;

use super::tree::{self, Function, Operation, Passes, Purpose, Statement, Term, Variable, Variables};
use crate::machine::{Op, Word};

/// Makes one round of simplifications, which may open the way for more.
pub(super) fn simplify(function: &mut Function) {
    let mut simplifier = Simplifier {
        word: function.word,
        folds: function.purpose == Purpose::Running,
        changed: tree::changed(&function.body),
        copies: BTreeMap::new(),
    };
    function.body = simplifier.block(std::mem::take(&mut function.body));
    function.body.pop_if(|last| *last == Statement::Return(None));
}

/// Turns every value that is tested against zero into a comparison.
pub(super) fn spell_out_tests(function: &mut Function) {
    let spell_out = |test: &mut Term| {
        if !test.is_comparison() {
            *test = Term::binary(Op::Ne, test.clone(), Term::Const(0));
        }
    };
    tree::rewrite(&mut function.body, &mut |statement| {
        if let Statement::Require(test) | Statement::Loop(Passes::While(test), _) = statement {
            spell_out(test);
        }
        statement.rewrite(&mut |term| {
            if let Term::Apply(Operation::Select, operands) = term {
                spell_out(&mut operands[0]);
            }
        });
    });
}

struct Simplifier {
    word: Word,
    /// Whether to work out what depends on constants alone.
    folds: bool,
    changed: Variables,
    /// Variables that are only another name for a constant or a variable.
    copies: BTreeMap<Variable, Term>,
}

impl Simplifier {
    fn block(&mut self, statements: Vec<Statement>) -> Vec<Statement> {
        let mut block: Vec<Statement> = Vec::new();
        for statement in statements {
            let Some(mut statement) = self.statement(statement) else { continue };
            if let Some(joined) = block.last().and_then(|last| self.join(last, &statement)) {
                block.pop();
                if joined == Statement::Move(0) || self.increase(&joined) == Some(0) {
                    continue;
                }
                statement = joined;
            }
            let is_last = matches!(statement, Statement::Return(_) | Statement::Loop(Passes::Forever, _));
            block.push(statement);
            if is_last {
                break;
            }
        }
        block
    }

    /// `None` if the statement does nothing.
    fn statement(&mut self, mut statement: Statement) -> Option<Statement> {
        statement.rewrite(&mut |term| self.term(term));
        match &mut statement {
            Statement::Let(pairs) => {
                self.copies.extend(pairs.extract_if(.., |(variable, value)| {
                    matches!(value, Term::Const(_) | Term::Variable(_)) && !self.changed.contains(variable)
                }));
            }
            Statement::Set(pairs) => pairs.retain(|(variable, value)| *value != Term::Variable(*variable)),
            Statement::Require(Term::Const(1..)) if self.folds => return None,
            Statement::Loop(passes, body) => {
                match *passes {
                    Passes::While(Term::Const(1..)) => *passes = Passes::Forever,
                    Passes::While(Term::Const(bits)) | Passes::Counted { count: Term::Const(bits), .. }
                        if self.folds && self.word.decode(bits) <= 0 =>
                    {
                        return None;
                    }
                    _ => {}
                }
                *body = self.block(std::mem::take(body));
            }
            _ => {}
        }
        Some(statement)
    }

    fn term(&self, term: &mut Term) {
        *term = match &*term {
            Term::Variable(variable) if let Some(value) = self.copies.get(variable) => value.clone(),
            Term::Apply(Operation::Pick, operands) if let Term::Const(number) = operands[0] => {
                Term::pick(operands, number).clone()
            }
            Term::Apply(Operation::Ago, operands) => match operands[0] {
                Term::Const(0) => Term::Variable(Variable::Input(0)),
                Term::Const(bits) if self.word.decode(bits) < 0 => Term::Const(0),
                _ => return,
            },
            _ if !self.folds => return,
            Term::Apply(Operation::Select, operands) if let Term::Const(test) = operands[0] => {
                operands[if test != 0 { 1 } else { 2 }].clone()
            }
            _ if let Some(bits) = term.evaluate(self.word, &|_| None) => Term::Const(bits),
            _ => return,
        };
    }

    /// One statement for two moves, or for two additions to the cell.
    fn join(&self, first: &Statement, second: &Statement) -> Option<Statement> {
        if let (Statement::Move(first), Statement::Move(second)) = (first, second) {
            return Some(Statement::Move(first + second));
        }
        let total = self.increase(first)? + self.increase(second)?;
        let size = self.word.encode(&total.abs().into())?;
        let op = if total < 0 { Op::Sub } else { Op::Add };
        Some(Statement::SetCell(Term::binary(op, Term::Cell, Term::Const(size))))
    }

    /// The constant that a statement adds to the cell, if that is what it does.
    fn increase(&self, statement: &Statement) -> Option<i128> {
        let Statement::SetCell(Term::Apply(Operation::Binary(op), operands)) = statement else { return None };
        match (op, &operands[..]) {
            (Op::Add, &[Term::Cell, Term::Const(bits)]) => Some(self.word.decode(bits)),
            (Op::Sub, &[Term::Cell, Term::Const(bits)]) => Some(-self.word.decode(bits)),
            _ => None,
        }
    }
}
