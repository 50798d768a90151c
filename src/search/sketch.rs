//! What the straight-line end of the path does to any state, computed on demand.

use super::grammar::Grammar;
use super::path::Path;
use crate::ir::{Emitter, Graph, Inst, Segment, slot};
use crate::machine::Word;

/// For each level, the effect of the instructions since its anchor.
pub(super) struct Sketch {
    graph: Graph,
    /// Each with its stamp and the size of the graph after it. `None` stands for a level before an anchor.
    levels: Vec<(u64, usize, Option<Segment>)>,
    /// Holds the code for the level of some stamp, in so many operations, and then that of a child.
    emitter: Emitter,
    emitted: (u64, usize),
}

impl Sketch {
    pub fn new(word: Word) -> Self {
        Self {
            graph: Graph::new(word),
            levels: Vec::new(),
            emitter: Emitter::default(),
            emitted: (u64::MAX, 0),
        }
    }

    pub fn segment(&mut self, grammar: &Grammar, path: &Path, last: usize) -> (&Graph, &Segment) {
        let anchor = path.level(last).anchor;
        self.levels.truncate(last + 1);
        while let Some((stamp, _, segment)) = self.levels.last()
            && let level = self.levels.len() - 1
            && (*stamp != path.level(level).stamp || level >= anchor && segment.is_none())
        {
            self.levels.pop();
        }
        self.graph.truncate(self.levels.last().map_or(0, |&(_, nodes, _)| nodes));
        for level in self.levels.len()..=last {
            let segment = (level >= anchor).then(|| match self.levels.last() {
                Some((_, _, Some(before))) if level > anchor => {
                    let mut segment = before.clone();
                    segment.execute(
                        &mut self.graph,
                        grammar.effect(path.node(grammar, level - 1), &path.level(level).edge),
                    );
                    segment
                }
                _ => Segment::at(&mut self.graph, grammar.shape(path.node(grammar, level))),
            });
            self.levels.push((path.level(level).stamp, self.graph.len(), segment));
        }
        (&self.graph, self.levels[last].2.as_ref().expect("no level is before its own anchor"))
    }

    /// The code that was made last.
    pub fn head(&self) -> &[Inst] {
        &self.emitter.code.insts
    }

    /// Makes code that takes the stack from the anchor to the end of the path, ignoring faults.
    /// Siblings share all but their last instruction, so only that much is optimised.
    pub fn make_head(&mut self, grammar: &Grammar, path: &Path) -> &[Inst] {
        let parent = (path.length() - 1).max(path.top().anchor);
        if self.emitted.0 != path.level(parent).stamp {
            let stack = self.segment(grammar, path, parent).1.stack.clone();
            self.emitter.code.truncate(Default::default());
            self.emitter.forget();
            self.emitter.assign(
                &self.graph,
                stack.into_iter().enumerate().map(|(depth, value)| (slot(depth), value)),
            );
            self.emitted = (path.level(parent).stamp, self.emitter.code.insts.len());
        }
        let insts = &mut self.emitter.code.insts;
        insts.truncate(self.emitted.1);
        if parent < path.length() {
            insts.extend(&grammar.code(path.node(grammar, parent), &path.top().edge).insts);
        }
        insts
    }
}
