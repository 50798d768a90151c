//! Translation of the IR to native code, through Cranelift.

mod arithmetic;
mod kernel;
mod routine;

use cranelift_codegen::ir::{Function, InstBuilder, Signature, UserFuncName, Value};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
pub(super) use levin_jit_runtime::{Kernel, Routine};

use self::arithmetic::{Builder, Operand};
use crate::ir::{Code, Inst, Reg};
use crate::machine::{Op, Word};

/// A compiler for the host's processor. Errors are reasons to fall back on the interpreter.
pub(super) struct Jit {
    optimising: OwnedTargetIsa,
    /// For kernels: the graph has optimised them already, and few of their values live long.
    quick: OwnedTargetIsa,
}

impl Jit {
    pub fn new() -> Result<Self, String> {
        if !cfg!(all(target_endian = "little", any(target_arch = "x86_64", target_arch = "aarch64"))) {
            return Err("the JIT supports x86-64 and aarch64".into());
        }
        Ok(Self {
            optimising: isa(&[("opt_level", "speed")])?,
            quick: isa(&[("regalloc_algorithm", "single_pass"), ("enable_pinned_reg", "true")])?,
        })
    }

    pub fn routine(&self, word: Word, code: &Code) -> Result<Routine, String> {
        let isa = &self.optimising;
        let function = build(isa, Routine::signature(&**isa), word, |builder, parameters| {
            routine::translate(builder, parameters, code);
        });
        Routine::compile(isa, function).map_err(|error| error.to_string())
    }

    pub fn kernel(&self, word: Word, insts: &[Inst], ends: &[u32]) -> Result<Kernel, String> {
        let isa = &self.quick;
        let function = build(isa, Kernel::signature(&**isa), word, |builder, parameters| {
            kernel::translate(builder, parameters, insts, ends);
        });
        Kernel::compile(isa, function).map_err(|error| error.to_string())
    }
}

fn isa(particular: &[(&str, &str)]) -> Result<OwnedTargetIsa, String> {
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    let mut flags = settings::builder();
    let common = [
        ("enable_verifier", verify),
        ("regalloc_checker", verify),
        ("unwind_info", "false"),
        // A large kernel can spill more than a guard page.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ];
    for (name, value) in common.iter().chain(particular) {
        flags.set(name, value).map_err(|error| error.to_string())?;
    }
    cranelift_native::builder()?.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())
}

fn build(
    isa: &OwnedTargetIsa,
    signature: Signature,
    word: Word,
    body: impl FnOnce(&mut Builder, [Value; 2]),
) -> Function {
    let mut function = Function::with_name_signature(UserFuncName::default(), signature);
    let mut context = FunctionBuilderContext::new();
    let mut builder = Builder {
        function: FunctionBuilder::new(&mut function, &mut context),
        word,
        divisions: Default::default(),
    };
    let entry = builder.function.create_block();
    builder.function.append_block_params_for_function_params(entry);
    builder.function.switch_to_block(entry);
    builder.function.seal_block(entry);
    let parameters = builder.function.block_params(entry).try_into().expect("both signatures have two");
    body(&mut builder, parameters);
    builder.function.seal_all_blocks();
    builder.function.finalize(isa.frontend_config());
    function
}

/// Where a function keeps the registers of the IR.
trait Registers {
    fn get(&mut self, builder: &mut Builder, reg: Reg) -> Value;
    fn set(&mut self, builder: &mut Builder, reg: Reg, value: Value);
}

/// The offset of a register in its frame.
fn address(reg: Reg) -> i32 {
    i32::from(reg) * size_of::<u64>() as i32
}

/// Translates an operation from registers to a register. Returns false for any other.
fn translate_pure<'a>(
    builder: &mut Builder<'a>,
    registers: &mut impl Registers,
    inst: Inst,
    apply: impl FnOnce(&mut Builder<'a>, Op, Value, Operand) -> Value,
) -> bool {
    let (to, value) = match inst {
        Inst::Const { to, value } => (to, builder.constant(value)),
        Inst::Copy { to, from } => (to, registers.get(builder, from)),
        Inst::Binary { op, to, a, b } => {
            let (a, b) = (registers.get(builder, a), registers.get(builder, b));
            (to, apply(builder, op, a, Operand::Value(b)))
        }
        Inst::Immediate { op, to, a, b } => {
            let a = registers.get(builder, a);
            (to, apply(builder, op, a, Operand::Constant(b)))
        }
        Inst::Select { to, condition, yes, no } => {
            let [condition, yes, no] = [condition, yes, no].map(|reg| registers.get(builder, reg));
            (to, builder.function.ins().select(condition, yes, no))
        }
        _ => return false,
    };
    registers.set(builder, to, value);
    true
}
