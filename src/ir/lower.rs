//! Lowering programs, or single instructions of them, to code.

use std::borrow::Cow;

use levin_jit_runtime::REGISTERS;

use super::{Code, Emitter, Graph, Inst, Reg, Segment, Test, index};
use crate::machine::{Action, Control, Effect, Expr, Shape, Word};

/// Carries a condition from the end of a segment to its jump.
const CONDITION: Reg = REGISTERS as Reg - 1;
/// A segment ends at this size, which leaves enough registers for any one instruction more.
const MAX_NODES: usize = 256;
const MAX_EVENTS: usize = 64;

/// Lowers instructions whose loops are all closed, to be run from a point of the given shape.
pub(crate) fn lower(word: Word, shape: &Shape, effects: &[Cow<Effect>]) -> Code {
    let mut lowering = Lowering::new(word, shape);
    let loops = survey(effects);
    // For each open loop: its opener, its first operation, its drift, and the cells known to be safe.
    let mut open = Vec::new();
    let mut position = 0;
    while let Some(effect) = effects.get(position) {
        if effect.opens() {
            let Loop { closer, drift, innermost } = loops[position];
            if innermost && !drift.moves() && lowering.linear(effect, &effects[position + 1..=closer]) {
                position = closer;
            } else {
                lowering.open(effect, drift);
                open.push((effect, lowering.emitter.code.end().pc, drift, lowering.segment.safe));
            }
        } else if effect.control == Control::Close {
            let (opener, body, drift, safe) = open.pop().expect("the program is well formed");
            lowering.close(effect, opener, drift, safe);
            lowering.emitter.code.link(body);
        } else {
            lowering.plain(effect);
        }
        position += 1;
        // An instruction with `steps` has one more field to find registers for.
        let needs_room = effects.get(position).is_some_and(|next| next.steps.is_some());
        let max_nodes = if needs_room { MAX_NODES / 4 } else { MAX_NODES };
        if lowering.graph.len() > max_nodes || lowering.segment.events.len() > MAX_EVENTS {
            lowering.flush(None, false);
        }
    }
    lowering.finish()
}

/// Lowers one instruction by itself, for a search to append to a prefix. `opener` is that of the
/// innermost open loop. A jump is left unlinked: an `Open` leads out of the code.
pub(crate) fn lower_one(word: Word, shape: &Shape, effect: &Effect, opener: Option<&Effect>) -> Code {
    let mut lowering = Lowering::new(word, shape);
    match (&effect.control, opener) {
        (Control::Close, Some(opener)) => lowering.close(effect, opener, Drift::ANY, (0, 0)),
        _ if effect.opens() => lowering.open(effect, Drift::ANY),
        _ => lowering.plain(effect),
    }
    lowering.finish()
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Drift {
    left: bool,
    right: bool,
}

impl Drift {
    const ANY: Self = Self { left: true, right: true };

    fn moves(self) -> bool {
        self.left || self.right
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct Loop {
    closer: usize,
    /// Whether a pass can end to the left of the cell where it began, and to the right.
    drift: Drift,
    /// Whether the body is free of jumps.
    innermost: bool,
}

/// Describes each loop, at the position of its opener.
fn survey(effects: &[Cow<Effect>]) -> Vec<Loop> {
    let mut loops = vec![Loop::default(); effects.len()];
    let mut open: Vec<(usize, i64)> = Vec::new();
    let (mut head, mut last_jump) = (0, 0);
    for (position, effect) in effects.iter().enumerate() {
        for action in &effect.actions {
            head += if let Action::Move(by) = action { i64::from(*by) } else { 0 };
        }
        if effect.opens() {
            open.push((position, head));
        } else if effect.control == Control::Close {
            let (opener, start) = open.pop().expect("the program is well formed");
            let inner = loops[opener].drift;
            let drift = Drift { left: inner.left || head < start, right: inner.right || head > start };
            loops[opener] = Loop { closer: position, drift, innermost: last_jump == opener };
            // The loop may be skipped, so its moves count as drift and not as a fixed distance.
            head = start;
            if let Some(Loop { drift: outer, .. }) = open.last().map(|&(outer, _)| &mut loops[outer]) {
                *outer = Drift { left: outer.left || drift.left, right: outer.right || drift.right };
            }
        }
        if effect.control != Control::Next {
            last_jump = position;
        }
    }
    loops
}

/// The head lags behind: moves only add to the segment's offset until a loop needs them made.
struct Lowering {
    graph: Graph,
    segment: Segment,
    emitter: Emitter,
}

impl Lowering {
    fn new(word: Word, shape: &Shape) -> Self {
        let mut graph = Graph::new(word);
        Self { segment: Segment::at(&mut graph, shape), graph, emitter: Emitter::default() }
    }

    fn finish(mut self) -> Code {
        self.flush(None, true);
        self.emitter.code
    }

    fn plain(&mut self, effect: &Effect) {
        self.segment.execute(&mut self.graph, effect);
        if effect.control == Control::Halt {
            self.flush(None, false);
            self.jump(Inst::Halt { depth: self.segment.stack.len() as u8 });
        }
    }

    fn open(&mut self, opener: &Effect, drift: Drift) {
        let test = match self.segment.execute(&mut self.graph, opener) {
            Some(count) => {
                let index = index(self.segment.counted);
                self.flush(Some((index + 1, count)), drift.moves());
                self.segment.counted += 1;
                Test::Count(index)
            }
            None => self.test(opener, drift.moves()),
        };
        // The cells that the head moves away from stay on the tape.
        let (low, high) = self.segment.safe;
        self.segment.safe = (if drift.left { 0 } else { low }, if drift.right { 0 } else { high });
        self.jump(Inst::Open { test, after: u32::MAX, steps: 0 });
    }

    /// `safe` is what was known at the start of every pass.
    fn close(&mut self, closer: &Effect, opener: &Effect, drift: Drift, safe: (i32, i32)) {
        self.segment.execute(&mut self.graph, closer);
        let test = if let Control::Repeat(_) = opener.control {
            self.flush(None, drift.moves());
            self.segment.counted -= 1;
            Test::Count(index(self.segment.counted))
        } else {
            self.test(opener, drift.moves())
        };
        // The loop may have been skipped, so what its body found out does not count.
        self.segment.safe = safe;
        self.jump(Inst::Close { test, body: 0, steps: 0 });
    }

    /// Replaces a loop by its closed form, if it has one.
    fn linear(&mut self, opener: &Effect, rest: &[Cow<Effect>]) -> bool {
        if opener.control != Control::While(Expr::Cell) || rest.len() > MAX_NODES {
            return false;
        }
        let mut scratch = Graph::new(self.graph.word());
        let mut pass = Segment::new(&mut scratch, self.segment.stack.len(), self.segment.counted);
        for effect in rest {
            pass.execute(&mut scratch, effect);
        }
        let Some(linear) = pass.as_linear(&scratch) else { return false };
        self.segment.execute(&mut self.graph, opener);
        self.segment.execute_linear(&mut self.graph, &linear);
        true
    }

    /// Ends the segment with the test of a `while`.
    fn test(&mut self, opener: &Effect, move_head: bool) -> Test {
        if opener.control == Control::While(Expr::Cell) {
            self.flush(None, move_head);
            return Test::Cell(self.segment.head);
        }
        let condition = self.segment.condition(&mut self.graph, opener).expect("the loop is a `while`");
        let on_stack = self.segment.stack.iter().position(|&value| value == condition);
        self.flush(on_stack.is_none().then_some((CONDITION, condition)), move_head);
        Test::Register(on_stack.map_or(CONDITION, super::slot))
    }

    /// Emits the segment and starts a new one.
    fn flush(&mut self, extra: Option<(Reg, super::NodeId)>, move_head: bool) {
        self.emitter.segment(&self.graph, &self.segment, extra);
        let Segment { head, safe, position, counted, .. } = self.segment;
        let moved = if move_head { head } else { 0 };
        if moved != 0 {
            self.jump(Inst::Move { by: moved });
        }
        self.graph.truncate(0);
        let fresh = Segment::new(&mut self.graph, self.segment.stack.len(), counted);
        self.segment =
            Segment { head: head - moved, safe: (safe.0 - moved, safe.1 - moved), position, ..fresh };
    }

    /// Appends an operation of the instruction that was executed last, between two segments.
    fn jump(&mut self, inst: Inst) {
        self.emitter.code.push(inst, self.segment.position - 1);
        self.emitter.forget();
    }
}
