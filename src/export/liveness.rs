//! Which values are still needed at each point. Compilers warn of any that is set and never used.

use std::collections::BTreeMap;

use super::tree::{self, Function, Passes, Purpose, Statement, Term, Variable, Variables};

/// Drops what cannot affect the output of a run that halts. A `while` stays, since it may never end.
pub(super) fn drop_dead_code(function: &mut Function) {
    sweep(function);
}

/// Lets a loop go on in the variable that it would start by copying, if nothing else needs that.
pub(super) fn reuse_variables(function: &mut Function) {
    // A variable comes after its source, so one pass in order finds where each chain of copies starts.
    let mut origins = BTreeMap::new();
    for (variable, source) in sweep(function) {
        origins.insert(variable, *origins.get(&source).unwrap_or(&source));
    }
    let rename = |variable: &mut Variable| *variable = *origins.get(variable).unwrap_or(variable);
    tree::rewrite(&mut function.body, &mut |statement| {
        statement.rewrite(&mut |term| {
            if let Term::Variable(variable) = term {
                rename(variable);
            }
        });
        if let Statement::Let(pairs) | Statement::Set(pairs) = statement {
            pairs.iter_mut().for_each(|(variable, _)| rename(variable));
            pairs.retain(|(variable, value)| *value != Term::Variable(*variable));
        }
    });
    // Some assignments are now empty.
    drop_dead_code(function);
}

/// Drops dead code, and returns the variables that could live on in the one that they copy.
fn sweep(function: &mut Function) -> BTreeMap<Variable, Variable> {
    let at_end = match function.purpose {
        Purpose::Reading | Purpose::ReadingSequence => {
            [Variable::Tape, Variable::Head, Variable::Stream].into()
        }
        Purpose::Running => Variables::new(),
    };
    let mut at_loops = BTreeMap::new();
    loop {
        let mut sweep =
            Sweep { at_end: &at_end, at_loops: at_loops.clone(), loops: 0, sources: BTreeMap::new() };
        let body = sweep.block(&function.body, &mut at_end.clone());
        if sweep.at_loops == at_loops {
            function.body = body;
            return sweep.sources;
        }
        at_loops = sweep.at_loops;
    }
}

/// One backward walk. It is right once it adds nothing to what the walk before found for the loops.
struct Sweep<'a> {
    at_end: &'a Variables,
    /// What is needed at the top of each loop, by the order in which the walk meets them.
    at_loops: BTreeMap<usize, Variables>,
    loops: usize,
    sources: BTreeMap<Variable, Variable>,
}

impl Sweep<'_> {
    /// Returns what is left of the block, and turns what is `needed` after it into what is needed before.
    fn block(&mut self, block: &[Statement], needed: &mut Variables) -> Vec<Statement> {
        let mut kept = Vec::new();
        let mut at_next_loop = Variables::new();
        for statement in block.iter().rev() {
            let statement = match statement {
                Statement::Let(pairs)
                    if let [(variable, Term::Read)] = pairs[..]
                        && !needed.contains(&variable) =>
                {
                    needed.contains(&Variable::Stream).then_some(Statement::SkipInput)
                }
                Statement::Let(pairs) => {
                    let pairs = assign(pairs, needed);
                    pairs.iter().flatten().for_each(|pair| self.note_copy(pair, &mut at_next_loop));
                    pairs.map(Statement::Let)
                }
                Statement::Set(pairs) => assign(pairs, needed).map(Statement::Set),
                Statement::Call { number, operands, result } => {
                    let result = result.filter(|result| needed.remove(result));
                    Some(Statement::Call { number: *number, operands: operands.clone(), result })
                }
                Statement::SkipInput if !needed.contains(&Variable::Stream) => None,
                Statement::Move(_) if !needed.contains(&Variable::Head) => None,
                Statement::SetCell(_) if !needed.contains(&Variable::Tape) => None,
                Statement::Return(_) => {
                    needed.clone_from(self.at_end);
                    Some(statement.clone())
                }
                Statement::Loop(passes, body) => {
                    let body = self.body(passes, body, needed);
                    at_next_loop.clone_from(needed);
                    let is_idle = body.is_empty() && matches!(passes, Passes::Counted { .. });
                    (!is_idle).then(|| Statement::Loop(passes.clone(), body))
                }
                _ => Some(statement.clone()),
            };
            needed.extend(statement.iter().flat_map(Statement::reads));
            kept.extend(statement);
        }
        kept.reverse();
        kept
    }

    /// Like [`block`](Self::block), but leaves in `needed` what is needed at the top of the loop.
    fn body(&mut self, passes: &Passes, body: &[Statement], needed: &mut Variables) -> Vec<Statement> {
        self.loops += 1;
        let number = self.loops;
        match passes {
            Passes::Counted { .. } => {}
            Passes::While(condition) => needed.extend(condition.reads()),
            Passes::Forever => needed.clone_from(self.at_end),
        }
        needed.extend(self.at_loops.get(&number).into_iter().flatten());
        let mut inside = needed.clone();
        let body = self.block(body, &mut inside);
        if let Passes::Counted { index, .. } = passes {
            inside.remove(index);
        }
        needed.extend(inside);
        self.at_loops.insert(number, needed.clone());
        body
    }

    /// The only copies left are those that start the next loop's variables.
    fn note_copy(&mut self, (variable, value): &(Variable, Term), taken: &mut Variables) {
        if let Term::Variable(source @ Variable::Local(_)) = *value
            && taken.insert(source)
        {
            self.sources.insert(*variable, source);
        }
    }
}

/// The assignments that are needed, if any are. Their variables are not needed before them.
fn assign(pairs: &[(Variable, Term)], needed: &mut Variables) -> Option<Vec<(Variable, Term)>> {
    let pairs: Vec<_> = pairs.iter().filter(|(variable, _)| needed.remove(variable)).cloned().collect();
    (!pairs.is_empty()).then_some(pairs)
}
