//! A task's conditions as a part of every kernel.
//!
//! Whatever does not depend on the output is worked out once for each case, and kernels read it
//! from the frame. So `out == n * n + 1` costs a candidate no more than a table does.

use crate::backend::kernel::{FIRST_PARAMETER, Frame};
use crate::ir::{Graph, Node, NodeId, Reg};
use crate::machine::{Expr, Op, Word};
use crate::task::{Case, Conditions, Values, evaluate};

const OUT: Expr = Expr::Popped(0);

/// In these expressions, popped value 0 is the output and the others are parameters.
pub(super) struct Fusion {
    /// Equals a case's `wanted` if the check holds.
    pub verdict: Option<Expr>,
    /// What the other conditions need of each candidate: its output, or else the term of the score.
    pub value: Option<Expr>,
    pub value_is_term: bool,
    /// For each case: the parameters, and `wanted`.
    cases: Vec<(Values, u64)>,
}

impl Fusion {
    pub fn new(conditions: &Conditions, cases: &[Case], word: Word) -> Self {
        let mut parameters = Vec::new();
        let (verdict, wanted) = match conditions.check.as_ref().map(|check| hoist(check, &mut parameters)) {
            Some(Expr::Binary(Op::Eq, sides))
                if let Some(side) = sides.iter().position(|side| !varies(side)) =>
            {
                (Some(sides[1 - side].clone()), sides[side].clone())
            }
            check => (check.map(Expr::truth), Expr::Const(1)),
        };
        let term = conditions.score.as_ref().filter(|_| !conditions.distinct && !conditions.has_closures());
        let value = term.map(|score| hoist(&score.term, &mut parameters));
        let case = |case: &Case| {
            // One that faults is either not needed, or fails every program.
            let values: Values =
                parameters.iter().map(|part| evaluate(part, word, &case.columns, 0).unwrap_or(0)).collect();
            let wanted = evaluate(&wanted, word, &values, 0).unwrap_or(0);
            (values, wanted)
        };
        Self {
            verdict,
            value_is_term: value.is_some(),
            value: value.or((!conditions.is_check_alone()).then_some(OUT)),
            cases: cases.iter().map(case).collect(),
        }
    }

    /// Gives a frame the parameters of a case. Returns the verdict that is wanted there.
    #[inline]
    pub fn load(&self, case: usize, frame: &mut Frame) -> u64 {
        let (parameters, wanted) = &self.cases[case];
        frame.registers[FIRST_PARAMETER.into()..]
            .iter_mut()
            .zip(parameters)
            .for_each(|(register, &value)| *register = value);
        *wanted
    }
}

/// The node for a fused expression, given that of the output. Like all of a kernel, it ignores faults.
pub(super) fn node(graph: &mut Graph, expr: &Expr, out: NodeId) -> NodeId {
    graph.expression(expr, &|graph, place| {
        place
            .checked_sub(1)
            .map_or(out, |number| graph.intern(Node::Register(FIRST_PARAMETER + number as Reg)))
    })
}

fn varies(expr: &Expr) -> bool {
    expr.any(&|part| *part == OUT)
}

/// Replaces each largest part that does not depend on the output by a parameter.
fn hoist(expr: &Expr, parameters: &mut Vec<Expr>) -> Expr {
    match expr {
        Expr::Const(_) | Expr::Popped(0) => expr.clone(),
        Expr::Binary(op, parts) if varies(expr) => {
            Expr::Binary(*op, Box::new(parts.each_ref().map(|part| hoist(part, parameters))))
        }
        Expr::Select(parts) if varies(expr) => {
            Expr::Select(Box::new(parts.each_ref().map(|part| hoist(part, parameters))))
        }
        _ => Expr::Popped(
            1 + parameters.iter().position(|known| known == expr).unwrap_or_else(|| {
                parameters.push(expr.clone());
                parameters.len() - 1
            }),
        ),
    }
}
