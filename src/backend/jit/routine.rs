//! Translating code with loops, faults, a tape and an exact step counter.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, InstructionData, MemFlagsData, Type, Value, types};
use cranelift_frontend::Variable;
use levin_jit_runtime::{Context, Exit};
use rustc_hash::FxHashMap;

use super::arithmetic::{Builder, Operand};
use super::{Registers, address, translate_pure};
use crate::ir::{Code, FIRST_TEMPORARY, Inst, Reg, Test};
use crate::machine::{MAX_OPERANDS, Op};

const CELL: i32 = size_of::<u64>() as i32;

/// The machine's state is in variables. A temporary never outlives its straight-line code.
struct Variables {
    /// For each register of the state that the code names.
    state: Vec<Option<Variable>>,
    written: Vec<Reg>,
    temporaries: FxHashMap<Reg, Value>,
}

impl Registers for Variables {
    fn get(&mut self, builder: &mut Builder, reg: Reg) -> Value {
        match self.state.get(usize::from(reg)) {
            Some(&Some(variable)) => builder.function.use_var(variable),
            _ => self.temporaries[&reg],
        }
    }

    fn set(&mut self, builder: &mut Builder, reg: Reg, value: Value) {
        if let Some(&Some(variable)) = self.state.get(usize::from(reg)) {
            builder.function.def_var(variable, value);
            if !self.written.contains(&reg) {
                self.written.push(reg);
            }
        } else {
            self.temporaries.insert(reg, value);
        }
    }
}

struct Translator<'a, 'b> {
    builder: &'a mut Builder<'b>,
    registers: Variables,
    context: Value,
    fuel: Variable,
    /// A constant that is still to be added to the fuel, so that several additions become one.
    owed: i64,

    head: Variable,
    /// The addresses of the ends of the tape.
    first: Value,
    last: Value,
    /// The body, the exit and the first operation of each open loop.
    loops: Vec<(Block, Block, usize)>,
    insts: &'a [Inst],
    ignores_faults: bool,
    /// Both take the exit code and the index of the operation. The first saves the registers too.
    complete: Block,
    abandon: Block,
    pc: usize,
}

pub(super) fn translate(builder: &mut Builder, [frame, context]: [Value; 2], code: &Code) {
    let mut variable = |base, offset| {
        let variable = builder.function.declare_var(types::I64);

        let value = builder.function.ins().load(types::I64, MemFlagsData::trusted(), base, offset);
        builder.function.def_var(variable, value);
        (variable, value)
    };
    let named = |reg: Reg| code.insts.iter().any(|&inst| names(inst, reg));
    let state = (0..FIRST_TEMPORARY).map(|reg| named(reg).then(|| variable(frame, address(reg)).0)).collect();
    let [fuel, head, first, last] =
        [Context::FUEL, Context::HEAD, Context::FIRST, Context::LAST].map(|offset| variable(context, offset));
    let [complete, abandon] = [(); 2].map(|()| {
        let block = builder.function.create_block();
        builder.function.append_block_param(block, types::I32);
        builder.function.append_block_param(block, types::I64);
        block
    });
    let mut translator = Translator {
        builder,
        registers: Variables { state, written: Vec::new(), temporaries: FxHashMap::default() },
        context,
        fuel: fuel.0,
        owed: 0,
        head: head.0,
        first: first.1,
        last: last.1,
        loops: Vec::new(),
        insts: &code.insts,
        ignores_faults: code.ignores_faults,
        complete,
        abandon,
        pc: 0,
    };
    for (&inst, &position) in code.insts.iter().zip(&code.positions) {
        translator.inst(inst, position);
        translator.pc += 1;
    }
    translator.leave(complete, Exit::Finished);
    translator.epilogue(frame);
}

/// Whether an operation reads or writes a register.
fn names(mut inst: Inst, reg: Reg) -> bool {
    match inst {
        Inst::Open { test, .. } | Inst::Close { test, .. } => match test {
            Test::Register(tested) => tested == reg,
            Test::Count(index) => index == reg || index + 1 == reg,
            Test::Cell(_) => false,
        },
        _ => inst.reads(reg) || inst.result().is_some_and(|to| *to == reg),
    }
}

impl Translator<'_, '_> {
    fn inst(&mut self, inst: Inst, position: u32) {
        match inst {
            Inst::Binary { op: op @ (Op::Div | Op::Mod), to, a, b } if self.builder.word.bits() == 64 => {
                let (a, b) = (self.get(a), self.get(b));
                self.divide(op, to, a, b);
            }
            _ => self.plain(inst, position),
        }
    }

    /// Most divisions are of small natural numbers, which need no guards and a quicker instruction.
    fn divide(&mut self, op: Op, to: Reg, a: Value, b: Value) {
        let [small, general, join] = [(); 3].map(|()| self.builder.function.create_block());
        let result = self.builder.function.append_block_param(join, types::I64);
        let below = self.builder.function.ins().iadd_imm_s(b, -1);
        let divisor_bits = self.builder.function.ins().bor(b, below);
        let bits = self.builder.function.ins().bor(a, divisor_bits);
        let high = self.builder.function.ins().ushr_imm_u(bits, 32);
        self.builder.function.ins().brif(high, general, &[], small, &[]);

        self.enter(small);
        let [low_a, low_b] = [a, b].map(|value| self.builder.function.ins().ireduce(types::I32, value));
        let ins = self.builder.function.ins();
        let narrow = if op == Op::Div { ins.udiv(low_a, low_b) } else { ins.urem(low_a, low_b) };
        let value = self.builder.function.ins().uextend(types::I64, narrow);
        self.builder.function.ins().jump(join, &[value.into()]);

        self.enter(general);
        let (value, fault) = self.builder.apply_checked(op, a, Operand::Value(b));
        if !self.ignores_faults {
            self.exit_when(fault.expect("a divisor can be zero"), true, Exit::Fault);
        }
        self.builder.function.ins().jump(join, &[value.into()]);
        self.enter(join);
        self.registers.set(self.builder, to, result);
    }

    fn plain(&mut self, inst: Inst, position: u32) {
        let (mut fault, ignores_faults) = (None, self.ignores_faults);
        let checked = |builder: &mut Builder, op, a, b| {
            let value;
            (value, fault) = if ignores_faults {
                (builder.apply(op, a, b), None)
            } else {
                builder.apply_checked(op, a, b)
            };
            value
        };
        if translate_pure(self.builder, &mut self.registers, inst, checked) {
            if let Some(fault) = fault {
                self.exit_when(fault, true, Exit::Fault);
            }
            return;
        }
        match inst {
            Inst::Require { value } => {
                let value = self.get(value);
                self.exit_when(value, false, Exit::Fault);
            }
            Inst::Load { to, offset } => {
                let value = self.load(offset);
                self.registers.set(self.builder, to, value);
            }
            Inst::Store { from, offset } => {
                let value = self.get(from);
                self.store(value, offset);
            }
            Inst::Bump { offset, by } => {
                let old = self.load(offset);
                let new = self.builder.apply(Op::Add, old, Operand::Constant(by));
                self.store(new, offset);
            }
            Inst::Reach { low, high, guard } => self.reach(low, high, guard),
            Inst::Move { by } => self.add(self.head, i64::from(by) * i64::from(CELL)),
            Inst::Print { value } => {
                let (value, fuel) = (self.get(value), self.settle());
                let position = self.builder.function.ins().iconst(types::I32, i64::from(position));
                let wanted = self.call(Context::PRINT, &[value, fuel, position], types::I32);
                self.exit_when(wanted, false, Exit::Stopped);
            }
            Inst::Read { to } => {
                let value = self.call(Context::READ, &[], types::I64);
                self.registers.set(self.builder, to, value);
            }
            Inst::InputAt { to, number } => {
                let number = self.get(number);
                let value = self.call(Context::INPUT, &[number], types::I64);
                self.registers.set(self.builder, to, value);
            }
            Inst::Call { to, number, operands } => self.call_host(to, number, operands, position),
            Inst::Charge { passes, steps, counted } => {
                let (passes, fuel) = (self.get(passes), self.builder.function.use_var(self.fuel));
                let passes = self.builder.clamp_passes(passes);
                self.owed += i64::from(counted);
                let spent = self.builder.function.ins().imul_imm_s(passes, i64::from(steps));
                let fuel = self.builder.function.ins().isub(fuel, spent);
                self.builder.function.def_var(self.fuel, fuel);
            }
            Inst::Open { test, steps, .. } => self.open(test, steps),
            Inst::Close { test, .. } => self.close(test),
            Inst::Halt { .. } => {
                self.leave(self.complete, Exit::Halted);
                let unreachable = self.builder.function.create_block();
                self.enter(unreachable);
            }
            _ => unreachable!("{inst:?} is pure"),
        }
    }

    /// The fuel goes to the host through the context, and comes back less the call's extra steps.
    fn call_host(&mut self, to: Reg, number: u8, operands: [Reg; MAX_OPERANDS], position: u32) {
        let ([a, b, c], fuel) = (operands.map(|reg| self.get(reg)), self.settle());
        self.builder.function.ins().store(MemFlagsData::trusted(), fuel, self.context, Context::FUEL);
        let [number, position] = [number.into(), position]
            .map(|value| self.builder.function.ins().iconst(types::I32, i64::from(value)));
        let goes_on = self.call(Context::CALL, &[number, a, b, c, position], types::I32);
        let [fuel, result] = [Context::FUEL, Context::RESULT].map(|offset| self.field(offset));
        self.builder.function.def_var(self.fuel, fuel);
        self.exit_when(goes_on, false, Exit::Stopped);
        self.registers.set(self.builder, to, result);
    }

    /// A pass is charged at the top of the body, so that neither jump needs a block of its own.
    fn open(&mut self, test: Test, steps: u32) {
        if let Test::Count(index) = test {
            let zero = self.builder.constant(0);
            self.registers.set(self.builder, index, zero);
        }
        let (body, after) = (self.builder.function.create_block(), self.builder.function.create_block());
        self.owed += i64::from(steps);
        self.settle();
        let holds = self.holds(test);
        self.builder.function.ins().brif(holds, body, &[], after, &[]);
        self.loops.push((body, after, self.pc));
        self.enter(body);
        self.owed = -i64::from(steps);
    }

    fn close(&mut self, test: Test) {
        let (body, after, first) = self.loops.pop().expect("jumps are paired");
        let fuel = self.settle();
        // With a jump back, Cranelift would hoist the body of a mere `if` out of it.
        if matches!(test, Test::Register(reg) if self.is_zero(reg)) {
            self.builder.function.ins().jump(after, &[]);
            self.builder.function.seal_block(body);
            return self.enter(after);
        }
        // A loop that only walks along the tape is soon at its end, and needs no test of the fuel.
        let insts = &self.insts[first + 1..self.pc];
        let mut moves = insts.iter().filter(|inst| matches!(inst, Inst::Move { .. } | Inst::Open { .. }));
        let has_extra_steps =
            insts.iter().any(|inst| matches!(inst, Inst::Charge { counted: 0, .. } | Inst::Call { .. }));
        if has_extra_steps || !matches!((moves.next(), moves.next()), (Some(Inst::Move { .. }), None)) {
            self.refuel(fuel);
        }
        let holds = self.holds(test);
        self.builder.function.ins().brif(holds, body, &[], after, &[]);
        self.builder.function.seal_block(body);
        self.enter(after);
    }

    /// Whether a temporary was set to the constant zero.
    fn is_zero(&self, reg: Reg) -> bool {
        let graph = &self.builder.function.func.dfg;
        let definition =
            self.registers.temporaries.get(&reg).and_then(|&value| graph.value_def(value).inst());
        definition.is_some_and(
            |inst| matches!(graph.insts[inst], InstructionData::UnaryImm { imm, .. } if imm.bits() == 0),
        )
    }

    fn refuel(&mut self, fuel: Value) {
        let [empty, next] = [(); 2].map(|()| self.builder.function.create_block());
        let is_empty = self.builder.function.ins().icmp_imm_s(IntCC::SignedLessThan, fuel, 0);
        self.builder.function.ins().brif(is_empty, empty, &[], next, &[]);
        self.builder.function.set_cold_block(empty);
        self.enter(empty);
        let fuel = self.call(Context::REFUEL, &[fuel], types::I64);
        self.builder.function.def_var(self.fuel, fuel);
        let is_empty = self.builder.function.ins().icmp_imm_s(IntCC::SignedLessThan, fuel, 0);
        let resumed = self.exit_when(is_empty, true, Exit::Stopped);
        self.builder.function.set_cold_block(resumed);
        self.builder.function.ins().jump(next, &[]);
        self.enter(next);
    }

    /// Brings the fuel up to date, and returns it.
    fn settle(&mut self) -> Value {
        let owed = std::mem::take(&mut self.owed);
        self.add(self.fuel, owed);
        self.builder.function.use_var(self.fuel)
    }

    fn holds(&mut self, test: Test) -> Value {
        match test {
            Test::Register(reg) => self.get(reg),
            Test::Cell(offset) => self.load(offset),
            Test::Count(index) => {
                let (done, count) = (self.get(index), self.get(index + 1));
                let next = self.builder.function.ins().iadd_imm_s(done, 1);
                self.registers.set(self.builder, index, next);
                self.builder.less(done, count, false)
            }
        }
    }

    fn reach(&mut self, low: i32, high: i32, guard: Option<Reg>) {
        let ends = [(low, IntCC::SignedLessThan, self.first), (high, IntCC::SignedGreaterThan, self.last)];
        for (offset, beyond, end) in ends.into_iter().filter(|end| end.0 != 0) {
            let head = self.builder.function.use_var(self.head);
            let cell = self.builder.function.ins().iadd_imm_s(head, i64::from(offset) * i64::from(CELL));
            let outside = self.builder.function.ins().icmp(beyond, cell, end);
            let Some(guard) = guard else {
                self.exit_when(outside, true, Exit::LeftTape);
                continue;
            };
            let [doubt, next] = [(); 2].map(|()| self.builder.function.create_block());
            self.builder.function.ins().brif(outside, doubt, &[], next, &[]);
            self.builder.function.set_cold_block(doubt);
            self.builder.function.switch_to_block(doubt);
            let guard = self.get(guard);
            let harmless = self.exit_when(guard, true, Exit::LeftTape);
            self.builder.function.set_cold_block(harmless);
            self.builder.function.ins().jump(next, &[]);
            self.builder.function.switch_to_block(next);
        }
    }

    fn epilogue(&mut self, frame: Value) {
        self.enter(self.complete);
        for reg in self.registers.written.clone() {
            let value = self.get(reg);
            self.builder.function.ins().store(MemFlagsData::trusted(), value, frame, address(reg));
        }
        let arguments: Vec<_> = self.builder.function.block_params(self.complete)[..2]
            .iter()
            .map(|&value| value.into())
            .collect();
        self.builder.function.ins().jump(self.abandon, &arguments);

        self.enter(self.abandon);
        let &[exit, pc, ..] = self.builder.function.block_params(self.abandon) else {
            unreachable!("it has both")
        };
        let [fuel, head] = [self.fuel, self.head].map(|variable| self.builder.function.use_var(variable));
        for (value, offset) in [(pc, Context::PC), (fuel, Context::FUEL), (head, Context::HEAD)] {
            self.builder.function.ins().store(MemFlagsData::trusted(), value, self.context, offset);
        }
        self.builder.function.ins().return_(&[exit]);
    }

    /// Leaves the routine if the truth of `condition` is `when`. Returns the block where it goes on.
    fn exit_when(&mut self, condition: Value, when: bool, exit: Exit) -> Block {
        let [cold, next] = [(); 2].map(|()| self.builder.function.create_block());
        let (yes, no) = if when { (cold, next) } else { (next, cold) };
        self.builder.function.ins().brif(condition, yes, &[], no, &[]);
        self.builder.function.set_cold_block(cold);
        self.builder.function.seal_block(cold);
        self.builder.function.switch_to_block(cold);
        self.leave(self.abandon, exit);
        self.builder.function.seal_block(next);
        self.builder.function.switch_to_block(next);
        next
    }

    fn leave(&mut self, through: Block, exit: Exit) {
        // The code that does not leave here still owes the same.
        self.add(self.fuel, self.owed);
        let exit = self.builder.function.ins().iconst(types::I32, exit as i64);
        let pc = self.builder.constant(self.pc as u64);
        self.builder.function.ins().jump(through, &[exit.into(), pc.into()]);
    }

    /// Continues in a block that what came just before need not dominate.
    fn enter(&mut self, block: Block) {
        self.builder.divisions.clear();
        self.builder.function.switch_to_block(block);
    }

    fn call(&mut self, function: i32, arguments: &[Value], result: Type) -> Value {
        let arguments: Vec<Value> = std::iter::once(self.context).chain(arguments.iter().copied()).collect();
        let callee = self.field(function);
        self.builder.call(callee, &arguments, result)
    }

    /// Loads a field of the context.
    fn field(&mut self, offset: i32) -> Value {
        self.builder.function.ins().load(types::I64, MemFlagsData::trusted(), self.context, offset)
    }

    fn get(&mut self, reg: Reg) -> Value {
        self.registers.get(self.builder, reg)
    }

    fn add(&mut self, variable: Variable, amount: i64) {
        let old = self.builder.function.use_var(variable);
        let new = self.builder.function.ins().iadd_imm_s(old, amount);
        self.builder.function.def_var(variable, new);
    }

    fn load(&mut self, offset: i32) -> Value {
        let head = self.builder.function.use_var(self.head);
        self.builder.function.ins().load(types::I64, MemFlagsData::trusted(), head, offset * CELL)
    }

    fn store(&mut self, value: Value, offset: i32) {
        let head = self.builder.function.use_var(self.head);
        self.builder.function.ins().store(MemFlagsData::trusted(), value, head, offset * CELL);
    }
}
