//! Translating a kernel: straight-line code over a frame, with no faults and no step counter.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, StackSlotData, StackSlotKind, Value, types};
use rustc_hash::FxHashMap;

use super::arithmetic::Builder;
use super::{Registers, address, translate_pure};
use crate::backend::kernel::{FIRST_RESULT, GROUP};
use crate::ir::{FIRST_TEMPORARY, Inst, Reg};

/// Temporaries live in machine registers, and all else in the frame. Loading a value again costs
/// less than the spill that keeping it would, so loaded values are kept for one group only.
struct FrameRegisters {
    temporaries: FxHashMap<Reg, Value>,
    loaded: FxHashMap<Reg, Value>,
}

impl Registers for FrameRegisters {
    fn get(&mut self, builder: &mut Builder, reg: Reg) -> Value {
        let load = || {
            let frame = builder.function.ins().get_pinned_reg(types::I64);
            builder.function.ins().load(types::I64, MemFlagsData::trusted(), frame, address(reg))
        };
        self.temporaries.get(&reg).copied().unwrap_or_else(|| *self.loaded.entry(reg).or_insert_with(load))
    }

    fn set(&mut self, builder: &mut Builder, reg: Reg, value: Value) {
        if (FIRST_TEMPORARY..FIRST_RESULT).contains(&reg) {
            self.temporaries.insert(reg, value);
        } else {
            let frame = builder.function.ins().get_pinned_reg(types::I64);
            builder.function.ins().store(MemFlagsData::trusted(), value, frame, address(reg));
            self.loaded.insert(reg, value);
        }
    }
}

/// `ends[n]` is the number of operations that the first `n` candidates need.
pub(super) fn translate(builder: &mut Builder, [frame, count]: [Value; 2], insts: &[Inst], ends: &[u32]) {
    let mut registers = FrameRegisters { temporaries: FxHashMap::default(), loaded: FxHashMap::default() };
    // The quick allocator would load the frame's address from the stack for every access. The host
    // expects the pinned register to survive the call, and no prologue saves it.
    let hosts = builder.function.ins().get_pinned_reg(types::I64);
    let saved =
        builder.function.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 8, 3));
    builder.function.ins().stack_store(types::I64, hosts, saved, 0);
    builder.function.ins().set_pinned_reg(frame);
    let exit = builder.function.create_block();
    for (candidate, range) in ends.windows(2).enumerate() {
        if candidate > 0 && candidate % GROUP == 0 {
            let next = builder.function.create_block();
            let more = builder.function.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, count, candidate as i64);
            builder.function.ins().brif(more, next, &[], exit, &[]);
            builder.function.switch_to_block(next);
            registers.loaded.clear();
        }
        for &inst in &insts[range[0] as usize..range[1] as usize] {
            translate_pure(builder, &mut registers, inst, Builder::apply);
        }
    }
    builder.function.ins().jump(exit, &[]);
    builder.function.switch_to_block(exit);
    let hosts = builder.function.ins().stack_load(types::I64, types::I64, saved, 0);
    builder.function.ins().set_pinned_reg(hosts);
    builder.function.ins().return_(&[]);
}
