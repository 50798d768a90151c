//! The loop that tries a template's constants on the first few cases, as IR.

use levin_jit_runtime::REGISTERS;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::hash::mix;
use crate::ir::{Code, Emitter, Graph, Inst, Node, NodeId, Reg, Test, index, slot};
use crate::machine::{Expr, Op, Template, Word};
use crate::search::problem::Problem;
use crate::task::{Case, Values, evaluate};

/// A branch is worth taking once it lets through no more than one in so many.
const SELECTIVE: usize = 40;
const SAMPLES: u64 = 1024;
/// The most cases in the loop, and the most before its first branch.
const MAX_CASES: usize = 24;
const MAX_FUSED: usize = 8;
/// A case of no more nodes than this is tried on several values at once, which saves most of the loop's own work.
const SMALL: usize = 24;
const GROUP: u64 = 4;
/// Holds zero, for a "loop" that makes one pass at most.
const ZERO: Reg = REGISTERS as Reg - 1;

/// What the outputs of a template must do.
pub(in crate::search) struct Aim {
    /// Zero if an output, popped value 0, is right for the columns after it.
    pub miss: Expr,
    pub rows: Vec<Row>,
}

pub(in crate::search) struct Row {
    pub inputs: Values,
    pub columns: Values,
    /// Rows of different classes must get different outputs.
    pub class: u64,
}

impl Aim {
    /// As much of a task as needs no closure.
    pub fn of(problem: &Problem) -> Self {
        let conditions = problem.cases.conditions.as_ref();
        let row = |(class, case): (u64, &Case)| Row {
            inputs: case.inputs.clone(),
            columns: if conditions.is_some() { &case.columns } else { &case.output }.clone(),
            class: if conditions.is_some_and(|conditions| conditions.distinct) { class } else { 0 },
        };
        let miss = match conditions.map(|conditions| conditions.check.clone()) {
            None => Expr::binary(Op::Xor, Expr::Popped(0), Expr::Popped(1)),
            Some(check) => check.map_or(Expr::Const(0), |check| Expr::binary(Op::Eq, check, Expr::Const(0))),
        };
        Self { miss, rows: (0..).zip(&problem.cases.narrow).map(row).collect() }
    }

    /// That the outputs can index a table of so many `slots`, in which each row finds what it wants.
    pub fn indexing(self, slots: u64) -> Self {
        let outside =
            [(Op::Lt, Expr::Popped(0), Expr::Const(0)), (Op::Le, Expr::Const(slots), Expr::Popped(0))];
        let [below, above] = outside.map(|(op, a, b)| Expr::binary(op, a, b));
        let rows = self.rows.into_iter().map(|row| Row { class: row.columns[0], ..row }).collect();
        Self { miss: Expr::binary(Op::Or, below, above), rows }
    }
}

pub(super) struct Sieve {
    pub template: Template,
    pub word: Word,
    aim: Aim,
    has_classes: bool,
    /// The cases before the loop's first branch.
    fused: usize,
    /// The values that one pass of the loop tries.
    pub group: u64,
}

impl Sieve {
    pub fn new(template: Template, aim: Aim, word: Word) -> Self {
        let has_classes = aim.rows.iter().any(|row| row.class != aim.rows[0].class);
        let mut sieve = Self { template, word, aim, has_classes, fused: 1, group: 1 };
        let sample = |number: u64| {
            let holes = (0..).zip(&sieve.template.holes);
            let typical = holes.map(|(place, hole)| {
                (hole.low.max(if hole.is_flat { hole.low } else { 0 }), hole.high, mix(number, mix(place, 0)))
            });
            typical
                .map(|(low, high, random)| {
                    (low + i128::from(random) % (high - low + 1).clamp(1, 1 << 20)) as u64
                })
                .collect::<Vec<_>>()
        };
        let mut samples: Vec<_> = (0..SAMPLES).map(sample).collect();
        let is_selective = |&cases: &usize| {
            samples.retain(|values| sieve.passes(values, cases));
            samples.len() * SELECTIVE <= SAMPLES as usize
        };
        sieve.fused = (1..MAX_FUSED).find(is_selective).unwrap_or(MAX_FUSED);
        let mut graph = Graph::new(word);
        let holes: Vec<_> =
            (0..sieve.template.holes.len()).map(|hole| graph.intern(Node::Register(slot(hole)))).collect();
        sieve.miss(&mut graph, &sieve.aim.rows[0], &holes, &mut Vec::new());
        sieve.group = if graph.len() <= SMALL && !has_classes { GROUP } else { 1 };
        sieve
    }

    /// Whether some constants meet the aim on the first few cases, without a fault.
    pub fn passes(&self, values: &[u64], cases: usize) -> bool {
        let mut classes = FxHashMap::default();
        self.aim.rows.iter().take(cases).all(|row| {
            self.template.evaluate(self.word, &row.inputs, values).is_some_and(|out| {
                evaluate(&self.aim.miss, self.word, &row.columns, out) == Some(0)
                    && (!self.has_classes || *classes.entry(out).or_insert(row.class) == row.class)
            })
        })
    }

    /// Prints the first value of each group, of one hole's, that may pass. The stack holds the values of the
    /// holes, and then the number of groups. Like a kernel, it ignores faults.
    pub fn code(&self, inner: usize) -> Code {
        let (mut graph, mut emitter, count) =
            (Graph::new(self.word), Emitter::default(), self.template.holes.len());
        let holes: Vec<_> = (0..count).map(|hole| graph.intern(Node::Register(slot(hole)))).collect();
        // The pass counts from 1.
        let (pass, before) =
            (graph.intern(Node::Register(index(0))), graph.immediate(Op::Sub, holes[inner], self.group));
        let ahead = graph.immediate(Op::Mul, pass, self.group);
        let first = graph.binary(Op::Add, before, ahead);
        let member = |place| {
            let mut holes = holes.clone();
            holes[inner] = graph.immediate(Op::Add, first, place);
            (holes, Vec::new(), graph.constant(0))
        };
        let mut members: Vec<_> = (0..self.group).map(member).collect();
        let mut open = Vec::new();
        let mut enter = |emitter: &mut Emitter, test, closer| {
            emitter.code.push(Inst::Open { test, after: 0, steps: 0 }, open.len() as u32);
            open.push((emitter.code.end().pc, closer));
        };
        emitter.code.push(Inst::Copy { to: index(0) + 1, from: slot(count) }, 0);
        emitter.code.push(Inst::Const { to: ZERO, value: 0 }, 0);
        enter(&mut emitter, Test::Count(index(0)), Test::Count(index(0)));
        for stage in self.aim.rows[..self.aim.rows.len().min(MAX_CASES)].chunks(self.fused) {
            // One more case must still fit the registers.
            for row in stage {
                for (holes, outputs, misses) in
                    members.iter_mut().take(if graph.len() < REGISTERS / 2 { usize::MAX } else { 0 })
                {
                    let miss = self.miss(&mut graph, row, holes, outputs);
                    *misses = graph.binary(Op::Or, *misses, miss);
                }
            }
            // A product that wraps to zero only lets a group through in vain.
            let product = members.iter().map(|member| member.2).reduce(|a, b| graph.binary(Op::Mul, a, b));
            let passes = graph.immediate(Op::Eq, product.expect("a group has a member"), 0);
            let passes = emitter.value(&graph, passes);
            enter(&mut emitter, Test::Register(passes), Test::Register(ZERO));
        }
        let value = emitter.value(&graph, first);
        let (mut code, depth) = (emitter.code, open.len() as u32);
        code.push(Inst::Print { value }, depth);
        for ((body, test), position) in open.into_iter().rev().zip(depth + 1..) {
            code.push(Inst::Close { test, body: 0, steps: 0 }, position);
            code.link(body);
        }
        Code { length: 2 * depth + 1, ignores_faults: true, ..code }
    }

    /// Zero if a row is right, given the classes and the outputs of the rows before it.
    fn miss(
        &self,
        graph: &mut Graph,
        row: &Row,
        holes: &[NodeId],
        earlier: &mut Vec<(u64, NodeId)>,
    ) -> NodeId {
        let mut leaves: SmallVec<[_; 16]> = row.inputs.iter().map(|&bits| graph.constant(bits)).collect();
        leaves.extend_from_slice(holes);
        let out = graph.expression(&self.template.expression, &|_, place| leaves[place]);
        let column = |graph: &mut Graph, place: usize| {
            place.checked_sub(1).map_or(out, |column| graph.constant(row.columns[column]))
        };
        let mut miss = graph.expression(&self.aim.miss, &column);
        for &(_, other) in earlier.iter().filter(|(class, _)| *class != row.class) {
            let clash = graph.binary(Op::Eq, out, other);
            miss = graph.binary(Op::Or, miss, clash);
        }
        earlier.push((row.class, out));
        miss
    }
}
