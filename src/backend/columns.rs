//! One operation at a time on many lanes, with the widest vectors that the processor has.
//!
//! This needs no generated code, so both backends use it.

use super::kernel::{COLUMNS, FIRST_RESULT, Frame, GROUP, column};
use super::vector::{Vector, apply, lanewise, union, vectorised};
use crate::ir::{FIRST_TEMPORARY, Inst, Reg, slot};
use crate::machine::{Op, Word, for_op};

/// The deepest stack that lanes can hold. Place `n` is column `n`.
pub(crate) const LANE_DEPTH: usize = 7;
/// The first of the columns that keep the stack of each lane whose loop has ended.
pub(crate) const ENDED: usize = LANE_DEPTH;
/// The column that is all ones in each lane whose loop is still running, and zero in the others.
pub(crate) const RUNNING: usize = ENDED + LANE_DEPTH;
/// The first groups of this column hold the operands that are the same in every lane.
const SPLATS: usize = RUNNING + 1;

const VECTORS: usize = levin_jit_runtime::FRAME / GROUP;

/// A frame, seen as vectors.
struct Vectors<'a>(&'a mut [Vector; VECTORS]);

/// A column, or with a stride of zero, one vector for all of its groups.
#[derive(Clone, Copy)]
struct Source {
    start: usize,
    stride: usize,
}

const fn start_of(column_number: usize) -> usize {
    column(column_number) as usize / GROUP
}

/// The column of a register of the stack, or of a temporary.
fn column_of(reg: Reg) -> usize {
    match reg.checked_sub(FIRST_TEMPORARY) {
        Some(temporary) => SPLATS + 1 + usize::from(temporary),
        None => usize::from(reg - slot(0)),
    }
}

/// Whether there are columns enough for the temporaries of some code.
pub(crate) fn fits(insts: &[Inst]) -> bool {
    // Each operation takes at most one.
    SPLATS + 1 + insts.len() <= COLUMNS
}

impl<'a> Vectors<'a> {
    #[inline(always)]
    fn of(frame: &'a mut Frame) -> Self {
        Self(frame.registers.as_chunks_mut().0.try_into().expect("the frame is whole vectors"))
    }

    #[inline(always)]
    fn at(&mut self, index: usize) -> &mut Vector {
        &mut self.0[index % VECTORS]
    }

    #[inline(always)]
    fn splat(&mut self, operand: usize, value: u64) -> Source {
        *self.at(start_of(SPLATS) + operand) = [value; GROUP];
        Source { start: start_of(SPLATS) + operand, stride: 0 }
    }

    /// Inputs and loop indices are the same in every lane.
    #[inline(always)]
    fn source(&mut self, operand: usize, reg: Reg) -> Source {
        if reg < slot(0) {
            self.splat(operand, self.0.as_flattened()[usize::from(reg)])
        } else {
            Source { start: start_of(column_of(reg)), stride: 1 }
        }
    }

    #[inline(always)]
    fn map<const N: usize>(
        &mut self,
        to: Reg,
        sources: [Source; N],
        groups: usize,
        compute: impl Fn([Vector; N]) -> Vector,
    ) {
        let to = start_of(column_of(to));
        for group in 0..groups {
            let mut operands = [[0; GROUP]; N];
            for (operand, source) in operands.iter_mut().zip(sources) {
                *operand = *self.at(source.start + group * source.stride);
            }
            *self.at(to + group) = compute(operands);
        }
    }

    #[inline(always)]
    fn binary(&mut self, word: Word, op: Op, to: Reg, sources: [Source; 2], groups: usize) {
        for_op!(op, |op| self.map(
            to,
            sources,
            groups,
            #[inline(always)]
            |[a, b]| apply(word, op, a, b)
        ));
    }

    #[inline(always)]
    fn run(&mut self, word: Word, insts: &[Inst], groups: usize) {
        for &inst in insts {
            let (op, to, sources) = match inst {
                Inst::Binary { op, to, a, b } => (op, to, [self.source(0, a), self.source(1, b)]),
                Inst::Immediate { op, to, a, b } => (op, to, [self.source(0, a), self.splat(1, b)]),
                Inst::Const { to, value } => {
                    self.map(
                        to,
                        [],
                        groups,
                        #[inline(always)]
                        |[]| [value; GROUP],
                    );
                    continue;
                }
                Inst::Copy { to, from } => {
                    let from = self.source(0, from);
                    self.map(
                        to,
                        [from],
                        groups,
                        #[inline(always)]
                        |[from]| from,
                    );
                    continue;
                }
                Inst::Select { to, condition, yes, no } => {
                    let sources = [self.source(0, condition), self.source(1, yes), self.source(2, no)];
                    self.map(
                        to,
                        sources,
                        groups,
                        #[inline(always)]
                        |[condition, yes, no]| {
                            lanewise(
                                #[inline(always)]
                                |lane| if condition[lane] != 0 { yes[lane] } else { no[lane] },
                            )
                        },
                    );
                    continue;
                }
                Inst::Charge { .. } => continue,
                _ => unreachable!("{inst:?} is not pure"),
            };
            self.binary(word, op, to, sources, groups);
        }
    }
}

vectorised! {
    /// Runs pure code on the first `lanes` lanes, ignoring faults and steps.
    pub(crate) fn run(word: Word, insts: &[Inst], frame: &mut Frame, lanes: usize) {
        let (mut vectors, groups) = (Vectors::of(frame), lanes.div_ceil(GROUP));
        if word.is_signed() {
            vectors.run(Word::I64, insts, groups);
        } else {
            vectors.run(Word::unsigned(word.mask()), insts, groups);
        }
    }

    /// Sets the first `lanes` lanes of consecutive columns to one value each.
    pub(crate) fn fill(frame: &mut Frame, first_column: usize, values: &[u64], lanes: usize) {
        let mut vectors = Vectors::of(frame);
        for (number, &value) in values.iter().enumerate() {
            for group in 0..lanes.div_ceil(GROUP) {
                *vectors.at(start_of(first_column + number) + group) = [value; GROUP];
            }
        }
    }

    /// Ends the loop in each running lane where `condition` is zero, and keeps that lane's stack.
    /// Returns whether any lane is still running.
    pub(crate) fn retire(frame: &mut Frame, condition: Reg, depth: usize, lanes: usize) -> bool {
        let mut vectors = Vectors::of(frame);
        let condition = vectors.source(0, condition);
        let mut any = [0; GROUP];
        for group in 0..lanes.div_ceil(GROUP) {
            let (running, holds) = (*vectors.at(start_of(RUNNING) + group), *vectors.at(condition.start + group * condition.stride));
            for place in 0..depth {
                let (now, kept) = (*vectors.at(start_of(place) + group), *vectors.at(start_of(ENDED + place) + group));
                *vectors.at(start_of(ENDED + place) + group) = lanewise(#[inline(always)] |lane| now[lane] & running[lane] | kept[lane] & !running[lane]);
            }
            let running = lanewise(#[inline(always)] |lane| if holds[lane] != 0 { running[lane] } else { 0 });
            *vectors.at(start_of(RUNNING) + group) = running;
            any = lanewise(#[inline(always)] |lane| any[lane] | running[lane]);
        }
        union(any) != 0
    }

    /// Appends the numbers of those among the first `count` candidates whose result is `goal`.
    pub(crate) fn find(frame: &Frame, count: usize, goal: u64, hits: &mut Vec<u16>) {
        const CHUNK: usize = 4 * GROUP;
        let results = &frame.registers[FIRST_RESULT.into()..][..count.next_multiple_of(CHUNK)];
        for (first, chunk) in (0..).step_by(CHUNK).zip(results.as_chunks::<CHUNK>().0) {
            let mut equal = 0u32;
            for (candidate, &result) in chunk.iter().enumerate() {
                equal |= u32::from(result == goal) << candidate;
            }
            while equal != 0 && first + (equal.trailing_zeros() as usize) < count {
                hits.push((first + equal.trailing_zeros() as usize) as u16);
                equal &= equal - 1;
            }
        }
    }
}
