//! The symbolic state after the straight-line end of the path, computed on demand.

use super::grammar::Grammar;
use super::path::Path;
use crate::ir::{Code, Emitter, Graph, Inst, Segment, slot};
use crate::machine::Word;

/// For each level, what the instructions since its anchor do.
pub(super) struct Sketch {
    graph: Graph,
    /// Each with its stamp and the size of the graph after it. `None` stands for a level before an anchor.
    levels: Vec<(u64, usize, Option<Segment>)>,
    emitter: Emitter,
}

impl Sketch {
    pub fn new(word: Word) -> Self {
        Self { graph: Graph::new(word), levels: Vec::new(), emitter: Emitter::default() }
    }

    pub fn segment(&mut self, grammar: &Grammar, path: &Path) -> (&Graph, &Segment) {
        let (length, anchor) = (path.length(), path.top().anchor);
        self.levels.truncate(length + 1);
        while let Some((stamp, _, segment)) = self.levels.last()
            && let level = self.levels.len() - 1
            && (*stamp != path.level(level).stamp || level >= anchor && segment.is_none())
        {
            self.levels.pop();
        }
        self.graph.truncate(self.levels.last().map_or(0, |&(_, nodes, _)| nodes));
        for level in self.levels.len()..=length {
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
        (&self.graph, self.levels[length].2.as_ref().expect("the top is not before its anchor"))
    }

    /// The code that was made last.
    pub fn head(&self) -> &[Inst] {
        &self.emitter.code.insts
    }

    /// Makes code that takes the stack from the anchor to the end of the path, ignoring faults.
    pub fn make_head(&mut self, grammar: &Grammar, path: &Path) -> &Code {
        self.segment(grammar, path);
        let stack = self
            .levels
            .last()
            .and_then(|(_, _, segment)| segment.as_ref())
            .map_or(&[][..], |segment| &segment.stack);
        self.emitter.code.truncate(Default::default());
        self.emitter.forget();
        self.emitter
            .assign(&self.graph, stack.iter().enumerate().map(|(depth, &value)| (slot(depth), value)));
        &self.emitter.code
    }
}
