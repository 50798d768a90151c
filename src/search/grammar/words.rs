//! Redundant pairs of instructions, such as `swap swap` and `+-`, derived from what they do.

use rustc_hash::FxHashMap;

use crate::ir::{Graph, Segment};
use crate::machine::{Control, Effect, MAX_DEPTH, Shape, Token};
use crate::prior::UNREACHABLE;
use crate::search::problem::Problem;
use crate::search::rank::Rank;

/// The pairs that a better word can always replace. This holds only under a prior that prices an
/// instruction the same everywhere.
#[derive(Default)]
pub(super) struct RedundantPairs {
    /// By the depth of the stack before the pair and the counted loops around it: one flag a pair.
    tables: FxHashMap<(usize, usize), Vec<bool>>,
}

impl RedundantPairs {
    /// Whether `first`, which led to `shape`, and `second` are such a pair.
    pub fn contains(&mut self, problem: &Problem, shape: &Shape, first: u8, second: u8) -> bool {
        let instructions = &problem.machine.instructions;
        let effect = &instructions[usize::from(first)].effect;
        let Some(depth) = (shape.depth() + effect.pops).checked_sub(effect.pushes.len()) else {
            return false;
        };
        // What holds on a shallow stack holds on a deeper one, until the rival could overflow it.
        let key = (depth.min(3), shape.counted().min(2));
        let table = self.tables.entry(key).or_insert_with(|| derive(problem, key.0, key.1));
        depth <= MAX_DEPTH / 2 && table[usize::from(first) * instructions.len() + usize::from(second)]
    }
}

fn derive(problem: &Problem, depth: usize, counted: usize) -> Vec<bool> {
    let (machine, model) = (&problem.machine, &problem.model);
    let count = machine.instructions.len();
    let mut graph = Graph::new(machine.word());
    let mut words = vec![(Segment::new(&mut graph, depth, counted), Rank::default(), 0)];
    let mut shorter = 0..1;
    for _ in 0..2 {
        for word in shorter.clone() {
            for (index, instruction) in machine.instructions.iter().enumerate() {
                let (effect, (segment, rank, number)) = (&instruction.effect, &words[word]);
                let cost = model.cost(model.start(), Token::Instruction(index as u8));
                let plain =
                    cost < UNREACHABLE && instruction.in_loop.is_none() && effect.control == Control::Next;
                if plain && effect.pops <= segment.stack.len() && effect.indices() <= counted {
                    let mut segment = segment.clone();
                    segment.execute(&mut graph, effect);
                    words.push((segment, rank.then(problem, index as u8, cost), number * count + index));
                }
            }
        }
        shorter = shorter.end..words.len();
    }
    let mut best = FxHashMap::<u64, Rank>::default();
    for (segment, rank, _) in words.iter().filter(|(segment, ..)| segment.is_lean(&graph)) {
        best.entry(segment.fingerprint(&graph))
            .and_modify(|best| *best = (*best).min(*rank))
            .or_insert(*rank);
    }
    let mut redundant = vec![false; count * count];
    for (segment, rank, pair) in &words[shorter] {
        redundant[*pair] = best.get(&segment.fingerprint(&graph)).is_some_and(|best| best.beats(*rank));
    }
    redundant
}

/// Whether an opener does nothing but test a condition.
pub(super) fn is_bare_while(opener: &Effect) -> bool {
    matches!(opener.control, Control::While(_)) && opener.actions.is_empty() && !opener.reads()
}

/// Whether a loop with an empty body can give way to something cheaper. A `while` then does nothing
/// or never ends, and a counted loop only drops its count.
pub(super) fn is_pointless(problem: &Problem, opener: &Effect, closer: &Effect) -> bool {
    let idle =
        Effect { pops: 0, actions: Vec::new(), pushes: Vec::new(), steps: None, control: Control::Close };
    let dropping = Effect { control: Control::Next, ..opener.clone() };
    let can_drop =
        || problem.machine.instructions.iter().any(|other| other.effects().all(|effect| *effect == dropping));
    *closer == idle
        && (is_bare_while(opener)
            || problem.model.is_uniform() && dropping.is_pure() && !opener.reads() && can_drop())
}
