//! The interpreter: safe Rust, always available, and the judge.

use levin_jit_runtime::{Cursor, Exit, Host, TAPE_MARGIN};

use super::arithmetic::Arithmetic;
use crate::ir::{Code, Inst, Reg, Test};
use crate::machine::{MAX_EXTRA_STEPS, Op, for_op};

/// Looks at the machine each time that a loop goes round, and may stop it.
pub(crate) trait Watch<V> {
    /// A loop tests this cell, or its value is used for anything but adding a constant to it.
    fn test(&mut self, cell: usize);
    /// The host is called, and its state is out of sight.
    fn call(&mut self);
    /// `body` identifies the loop. Returns whether to go on.
    fn pass(&mut self, body: u32, registers: &[V], tape: &[V], head: usize) -> bool;
}

impl<V> Watch<V> for () {
    #[inline(always)]
    fn test(&mut self, _: usize) {}

    #[inline(always)]
    fn call(&mut self) {}

    #[inline(always)]
    fn pass(&mut self, _: u32, _: &[V], _: &[V], _: usize) -> bool {
        true
    }
}

/// What the interpreter works on. `N` is a power of two, so that masking replaces bounds checks.
pub(super) struct Memory<'a, V, const N: usize> {
    pub registers: &'a mut [V; N],
    pub tape: &'a mut [V],
}

/// Runs `code` from the cursor until control reaches or passes operation `end`.
pub(super) fn interpret<A: Arithmetic, const N: usize>(
    arithmetic: A,
    code: &Code,
    end: usize,
    Memory { registers, tape }: Memory<A::Value, N>,
    cursor: &mut Cursor,
    host: &mut impl Host<A::Value>,
    watch: &mut impl Watch<A::Value>,
) -> Exit {
    let insts = &code.insts[..end];
    let Cursor { mut fuel, mut head, mut pc } = *cursor;
    let zero = A::Value::default();
    let at = |reg: Reg| usize::from(reg) % N;
    let cell = |head: usize, offset: i32| head.wrapping_add_signed(offset as isize);

    let exit = loop {
        let Some(inst) = insts.get(pc) else { break Exit::Finished };
        macro_rules! compute {
            ($op:expr, $a:expr, $b:expr) => {
                match arithmetic.binary($op, $a, $b) {
                    Some(value) => value,
                    None => break Exit::Fault,
                }
            };
        }
        macro_rules! holds {
            ($test:expr) => {
                match $test {
                    Test::Register(reg) => registers[at(reg)] != zero,
                    Test::Cell(offset) => {
                        watch.test(cell(head, offset));
                        tape[cell(head, offset)] != zero
                    }
                    Test::Count(index) => {
                        let done = arithmetic.passes(&registers[at(index)]);
                        registers[at(index)] = arithmetic.constant(done.wrapping_add(1));
                        done < arithmetic.passes(&registers[at(index + 1)])
                    }
                }
            };
        }
        match *inst {
            Inst::Binary { op, to, a, b } => {
                for_op!(op, |op| registers[at(to)] = compute!(op, &registers[at(a)], &registers[at(b)]))
            }
            Inst::Immediate { op, to, a, b } => {
                for_op!(op, |op| registers[at(to)] = compute!(op, &registers[at(a)], &arithmetic.constant(b)))
            }
            Inst::Const { to, value } => registers[at(to)] = arithmetic.constant(value),
            Inst::Copy { to, from } => registers[at(to)] = registers[at(from)].clone(),
            Inst::Select { to, condition, yes, no } => {
                let chosen = std::hint::select_unpredictable(registers[at(condition)] != zero, yes, no);
                registers[at(to)] = registers[at(chosen)].clone();
            }
            Inst::Require { value } if registers[at(value)] == zero => break Exit::Fault,
            Inst::Require { .. } => {}
            Inst::Load { to, offset } => {
                watch.test(cell(head, offset));
                registers[at(to)] = tape[cell(head, offset)].clone();
            }
            Inst::Store { from, offset } => tape[cell(head, offset)] = registers[at(from)].clone(),
            Inst::Bump { offset, by } => {
                let cell = &mut tape[cell(head, offset)];
                *cell = compute!(Op::Add, cell, &arithmetic.constant(by));
            }
            Inst::Reach { low, high, guard } => {
                if !(is_on(tape, cell(head, low)) && is_on(tape, cell(head, high)))
                    && guard.is_none_or(|guard| registers[at(guard)] != zero)
                {
                    break Exit::LeftTape;
                }
            }
            Inst::Move { by } => head = cell(head, by),
            Inst::Print { value } => {
                if !host.print(registers[at(value)].clone(), fuel, code.positions[pc]) {
                    break Exit::Stopped;
                }
            }
            Inst::Read { to } => registers[at(to)] = host.read(),
            Inst::InputAt { to, number } => {
                registers[at(to)] = host.input(arithmetic.place(&registers[at(number)]))
            }
            Inst::Call { to, number, operands } => {
                watch.call();
                let operands = operands.map(|reg| arithmetic.place(&registers[at(reg)]));
                let returned = host.call(number, operands, fuel, code.positions[pc]);
                fuel = returned.fuel;
                let Some(value) = returned.value else { break Exit::Stopped };
                registers[at(to)] = arithmetic.constant(value);
            }
            Inst::Charge { passes, steps, counted } => {
                let passes = arithmetic.passes(&registers[at(passes)]).min(MAX_EXTRA_STEPS);
                fuel -= passes.cast_signed() * i64::from(steps) - i64::from(counted);
            }
            Inst::Open { test, after, steps } => {
                if let Test::Count(index) = test {
                    registers[at(index)] = zero.clone();
                }
                if !holds!(test) {
                    fuel += i64::from(steps);
                    pc = after as usize;
                    continue;
                }
            }
            Inst::Close { test, body, steps } => {
                if holds!(test) {
                    if fuel < 0 {
                        fuel = host.refuel(fuel);
                        if fuel < 0 {
                            break Exit::Stopped;
                        }
                    }
                    if !watch.pass(body, registers, tape, head) {
                        break Exit::Stopped;
                    }
                    fuel -= i64::from(steps);
                    pc = body as usize;
                    continue;
                }
            }
            Inst::Halt { .. } => break Exit::Halted,
        }
        pc += 1;
    };
    *cursor = Cursor { fuel, head, pc };
    exit
}

/// Whether the head may visit a cell.
#[inline(always)]
pub(super) fn is_on<V>(tape: &[V], cell: usize) -> bool {
    cell.wrapping_sub(TAPE_MARGIN) < tape.len() - 2 * TAPE_MARGIN
}
