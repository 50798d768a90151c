//! Puts each value that is used once in the place of its use.

use std::collections::BTreeMap;

use super::tree::{self, Function, Passes, Statement, Term, Variable, Variables};

/// A term with more parts keeps its variable, since parsers limit nesting (Python's to 200 brackets).
const MAX_PARTS: usize = 64;

pub(super) fn inline(function: &mut Function) {
    let (mut once, mut seen) = (Variables::new(), tree::changed(&function.body));
    for variable in tree::statements(&function.body).flat_map(Statement::reads) {
        if seen.insert(variable) {
            once.insert(variable);
        } else {
            once.remove(&variable);
        }
    }
    function.body = Inliner { once, waiting: BTreeMap::new() }.block(std::mem::take(&mut function.body));
}

struct Inliner {
    /// The variables that never change and are read in one place.
    once: Variables,
    /// Values on the way to their use.
    waiting: BTreeMap<Variable, Term>,
}

impl Inliner {
    fn block(&mut self, statements: Vec<Statement>) -> Vec<Statement> {
        let mut block: Vec<Statement> = Vec::new();
        for mut statement in statements {
            self.deliver(&mut statement);
            // A value from the tape or the stream goes stale, so it moves one statement at most.
            while let Some((variable, value)) = block.last().and_then(|last| self.movable(last))
                && can_take(&statement, variable, value)
            {
                self.waiting.insert(variable, value.clone());
                self.deliver(&mut statement);
                block.pop();
            }
            if let Statement::Loop(_, body) = &mut statement {
                *body = self.block(std::mem::take(body));
            }
            match self.movable(&statement) {
                Some((variable, value))
                    if !value.parts().any(|part| matches!(part, Term::Cell | Term::Read)) =>
                {
                    self.waiting.insert(variable, value.clone());
                }
                _ => block.push(statement),
            }
        }
        block
    }

    fn deliver(&mut self, statement: &mut Statement) {
        statement.rewrite(&mut |term| {
            if let Term::Variable(variable) = term
                && let Some(value) = self.waiting.remove(variable)
            {
                *term = value;
            }
        });
    }

    /// What a statement declares, if that needs no name.
    fn movable<'a>(&self, statement: &'a Statement) -> Option<(Variable, &'a Term)> {
        let Statement::Let(pairs) = statement else { return None };
        let [(variable, value)] = &pairs[..] else { return None };
        (self.once.contains(variable) && value.parts().count() <= MAX_PARTS).then_some((*variable, value))
    }
}

/// Whether `statement` uses `variable` at once, in a way that lets `value` stand in for it.
fn can_take(statement: &Statement, variable: Variable, value: &Term) -> bool {
    match statement {
        Statement::Loop(Passes::While(_), _) => false,
        Statement::SetCell(term) | Statement::Print(term) | Statement::Return(Some(term))
            if *term == Term::Variable(variable) =>
        {
            true
        }
        _ => *value != Term::Read && statement.reads().any(|read| read == variable),
    }
}
