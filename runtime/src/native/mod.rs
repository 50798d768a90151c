//! Executable memory, and the calls into it.

mod context;

use std::mem::transmute;
use std::sync::{Mutex, PoisonError};

use cranelift_codegen::ir::{AbiParam, Function, Signature, types};
use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, ModuleError, default_libcall_names};

pub use self::context::Context;
use crate::{Cursor, Exit, Frame, Host, Registers, TAPE_MARGIN};

/// Why Cranelift or the operating system refused to make code.
pub type CompileError = Box<ModuleError>;

/// One compiled function. It has a module to itself because only whole modules can be freed.
struct Code {
    /// The lock is never contended: it lets threads share a module, which is not `Sync`.
    module: Mutex<Option<JITModule>>,
    address: usize,
    bytes: usize,
}

impl Code {
    fn compile(isa: &OwnedTargetIsa, function: Function) -> Result<Self, CompileError> {
        let module = JITModule::new(JITBuilder::with_isa(isa.clone(), default_libcall_names()));
        // Owned from here on, so that an error frees the memory too.
        let mut code = Self { module: Mutex::new(None), address: 0, bytes: 0 };
        let module = code.module.get_mut().unwrap_or_else(PoisonError::into_inner).insert(module);
        let id = module.declare_anonymous_function(&function.signature)?;
        let mut context = cranelift_codegen::Context::for_function(function);
        module.define_function(id, &mut context)?;
        module.finalize_definitions()?;
        code.address = module.get_finalized_function(id).expose_provenance();
        code.bytes = context.compiled_code().map_or(0, |compiled| compiled.code_buffer().len());
        Ok(code)
    }

    fn entry(&self) -> *const u8 {
        std::ptr::with_exposed_provenance(self.address)
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().unwrap_or_else(PoisonError::into_inner).take() {
            // SAFETY: the address never leaves this file, and every call borrows `self`, so no call
            // is running and none can follow.
            unsafe { module.free_memory() }
        }
    }
}

fn signature(isa: &dyn TargetIsa, returns: &[types::Type]) -> Signature {
    let mut signature = Signature::new(isa.default_call_conv());
    signature.params.extend([AbiParam::new(types::I64); 2]);
    signature.returns.extend(returns.iter().copied().map(AbiParam::new));
    signature
}

/// A compiled program, or part of one: it may loop, fault and call its host.
pub struct Routine(Code);

impl Routine {
    /// Takes the addresses of the registers and of the context, and returns an [`Exit`].
    pub fn signature(isa: &dyn TargetIsa) -> Signature {
        signature(isa, &[types::I32])
    }

    /// Compiles a function that keeps the crate's contract for routines.
    pub fn compile(isa: &OwnedTargetIsa, function: Function) -> Result<Self, CompileError> {
        assert_eq!(function.signature, Self::signature(&**isa));
        Code::compile(isa, function).map(Self)
    }

    /// The size of the machine code.
    pub fn bytes(&self) -> usize {
        self.0.bytes
    }

    /// Runs the routine from its start. `tape` includes its margins.
    ///
    /// # Panics
    /// If the head is not between the margins, or if the host does.
    #[inline]
    pub fn call(
        &self,
        registers: &mut Registers,
        tape: &mut [u64],
        cursor: &mut Cursor,
        host: &mut dyn Host,
    ) -> Exit {
        assert!(cursor.head >= TAPE_MARGIN && cursor.head + TAPE_MARGIN < tape.len());
        let cells = tape.as_mut_ptr();
        let mut context = Context::new(*cursor, cells, tape.len(), host);
        // SAFETY: `compile` checked the signature, and the code lives as long as `self`. By the
        // contract it touches only the registers, the context and the tape, all borrowed mutably
        // here, given that the head starts between the margins.
        let exit = unsafe {
            let entry =
                transmute::<*const u8, extern "C" fn(*mut Registers, *mut Context) -> u32>(self.0.entry());
            entry(registers, &raw mut context)
        };
        if let Some(panic) = context.panic {
            std::panic::resume_unwind(panic);
        }
        let head = (context.head.addr() - cells.addr()) / size_of::<u64>();
        *cursor = Cursor { fuel: context.fuel, head, pc: context.pc };
        [Exit::Finished, Exit::Halted, Exit::Fault, Exit::LeftTape, Exit::Stopped][exit as usize]
    }
}

/// Compiled straight-line code that evaluates many candidates at once.
pub struct Kernel(Code);

impl Kernel {
    /// Takes the address of the frame, and the number of candidates that are wanted.
    pub fn signature(isa: &dyn TargetIsa) -> Signature {
        signature(isa, &[])
    }

    /// Compiles a function that keeps the crate's contract for kernels.
    pub fn compile(isa: &OwnedTargetIsa, function: Function) -> Result<Self, CompileError> {
        assert_eq!(function.signature, Self::signature(&**isa));
        Code::compile(isa, function).map(Self)
    }

    /// The size of the machine code.
    pub fn bytes(&self) -> usize {
        self.0.bytes
    }

    /// Evaluates at least the first `count` candidates.
    #[inline]
    pub fn call(&self, frame: &mut Frame, count: usize) {
        // SAFETY: `compile` checked the signature, and the code lives as long as `self`. By the
        // contract it touches only the frame, which is borrowed mutably here.
        unsafe { transmute::<*const u8, extern "C" fn(*mut Frame, usize)>(self.0.entry())(frame, count) }
    }
}
