//! Each operation on words, in Cranelift IR. None of it can trap.
//!
//! Every value is an `i64` that holds its word zero-extended, as in the interpreter.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{AbiParam, InstBuilder, Signature, Type, Value, types};
use cranelift_frontend::FunctionBuilder;
use rustc_hash::FxHashMap;

use crate::machine::{FAULT, MAX_EXTRA_STEPS, Op, Word};

/// The right operand of an operation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operand {
    Value(Value),
    Constant(u64),
}

/// Builds the arithmetic of one function.
pub(super) struct Builder<'a> {
    pub function: FunctionBuilder<'a>,
    pub word: Word,
    /// Quotients and remainders that the current straight-line code has computed.
    pub divisions: FxHashMap<(Value, Operand), (Value, Value)>,
}

impl Builder<'_> {
    pub fn constant(&mut self, bits: u64) -> Value {
        self.function.ins().iconst(types::I64, bits.cast_signed())
    }

    pub fn operand(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Value(value) => value,
            Operand::Constant(bits) => self.constant(bits),
        }
    }

    /// Whether `a < b`, or `a <= b`, as the word orders them.
    pub fn less(&mut self, a: Value, b: Value, or_equal: bool) -> Value {
        let signed = if or_equal { IntCC::SignedLessThanOrEqual } else { IntCC::SignedLessThan };
        let condition = if self.word.is_signed() { signed } else { signed.unsigned() };
        self.function.ins().icmp(condition, a, b)
    }

    /// Calls a function of the host by its address.
    pub fn call(&mut self, callee: Value, arguments: &[Value], result: Type) -> Value {
        let function = &mut self.function;
        let mut signature = Signature::new(function.func.signature.call_conv);
        signature
            .params
            .extend(arguments.iter().map(|&value| AbiParam::new(function.func.dfg.value_type(value))));
        signature.returns.push(AbiParam::new(result));
        let signature = function.import_signature(signature);
        let call = function.ins().call_indirect(signature, callee, arguments);
        function.inst_results(call)[0]
    }

    /// What [`Word::apply`] gives.
    pub fn apply(&mut self, op: Op, a: Value, operand: Operand) -> Value {
        match op {
            Op::Div => return self.divide(a, operand).0,
            Op::Mod => return self.divide(a, operand).1,
            Op::Shl | Op::Shr | Op::Sar => return self.shift(op, a, operand),
            _ => {}
        }
        let b = self.operand(operand);
        if let Some(function) = op.function() {
            let callee = self.constant((function as *const ()).expose_provenance() as u64);
            return self.call(callee, &[a, b], types::I64);
        }
        let signed = self.word.is_signed();
        let ins = self.function.ins();
        let value = match op {
            Op::Add => ins.iadd(a, b),
            Op::Sub => ins.isub(a, b),
            Op::Mul => ins.imul(a, b),
            Op::And => ins.band(a, b),
            Op::Or => ins.bor(a, b),
            Op::Xor => ins.bxor(a, b),
            Op::Min if signed => ins.smin(a, b),
            Op::Min => ins.umin(a, b),
            Op::Max if signed => ins.smax(a, b),
            Op::Max => ins.umax(a, b),
            Op::Eq => ins.icmp(IntCC::Equal, a, b),
            Op::Ne => ins.icmp(IntCC::NotEqual, a, b),
            Op::Lt | Op::Le => self.less(a, b, op == Op::Le),
            _ => unreachable!("handled above"),
        };
        match op {
            Op::Add | Op::Sub | Op::Mul => self.wrap(value),
            Op::Eq | Op::Ne | Op::Lt | Op::Le => self.function.ins().uextend(types::I64, value),
            _ => value,
        }
    }

    /// The result, and what [`Word::faults`] gives if that can be true.
    pub fn apply_checked(&mut self, op: Op, a: Value, operand: Operand) -> (Value, Option<Value>) {
        let known = match operand {
            Operand::Constant(bits) => Some(bits),
            Operand::Value(_) => None,
        };
        if !self.word.may_fault(op, known) {
            return (self.apply(op, a, operand), None);
        }
        let b = self.operand(operand);
        let (value, fault) = match op {
            Op::Add => self.function.ins().sadd_overflow(a, b),
            Op::Sub => self.function.ins().ssub_overflow(a, b),
            Op::Mul => self.function.ins().smul_overflow(a, b),
            Op::Div | Op::Mod => {
                let mut fault = self.function.ins().icmp_imm_s(IntCC::Equal, b, 0);
                if op == Op::Div && self.word.is_signed() {
                    let lowest = self.function.ins().icmp_imm_s(IntCC::Equal, a, i64::MIN);
                    let negates = self.function.ins().icmp_imm_s(IntCC::Equal, b, -1);
                    let overflows = self.function.ins().band(lowest, negates);
                    fault = self.function.ins().bor(fault, overflows);
                }
                (self.apply(op, a, operand), fault)
            }
            _ if op.function().is_some() => {
                let value = self.apply(op, a, operand);
                (value, self.function.ins().icmp_imm_s(IntCC::Equal, value, FAULT))
            }
            _ => {
                let value = self.apply(op, a, operand);
                let mut fault = self.function.ins().icmp_imm_s(IntCC::SignedLessThan, b, 0);
                if op == Op::Shl {
                    let restored = self.shift(Op::Sar, value, operand);
                    let lost = self.function.ins().icmp(IntCC::NotEqual, restored, a);
                    fault = self.function.ins().bor(fault, lost);
                }
                (value, fault)
            }
        };
        (value, Some(fault))
    }

    /// The value as the passes of a charge.
    pub fn clamp_passes(&mut self, mut value: Value) -> Value {
        if self.word.is_signed() {
            value = self.apply(Op::Max, value, Operand::Constant(0));
        }
        if self.word.mask() > MAX_EXTRA_STEPS {
            self.apply_unsigned_min(value, MAX_EXTRA_STEPS)
        } else {
            value
        }
    }

    fn wrap(&mut self, value: Value) -> Value {
        match types::Type::int(self.word.bits() as u16) {
            Some(narrow) if narrow != types::I64 => {
                let low = self.function.ins().ireduce(narrow, value);
                self.function.ins().uextend(types::I64, low)
            }
            _ => value,
        }
    }

    /// Cranelift takes a count modulo 64, so larger ones need care.
    fn shift(&mut self, op: Op, a: Value, count: Operand) -> Value {
        if op == Op::Sar || op == Op::Shr && self.word.is_signed() {
            let count = match count {
                Operand::Constant(count) => self.constant(count.min(63)),
                Operand::Value(count) => self.apply_unsigned_min(count, 63),
            };
            let extended = match types::Type::int(self.word.bits() as u16) {
                Some(narrow) if narrow != types::I64 => {
                    let low = self.function.ins().ireduce(narrow, a);
                    self.function.ins().sextend(types::I64, low)
                }
                _ => a,
            };
            let shifted = self.function.ins().sshr(extended, count);
            return self.wrap(shifted);
        }
        let by = self.operand(count);
        let shifted = if op == Op::Shl {
            let shifted = self.function.ins().ishl(a, by);
            self.wrap(shifted)
        } else {
            self.function.ins().ushr(a, by)
        };
        if matches!(count, Operand::Constant(..64)) {
            return shifted;
        }
        let (small, zero) =
            (self.function.ins().icmp_imm_s(IntCC::UnsignedLessThan, by, 64), self.constant(0));
        self.function.ins().select(small, shifted, zero)
    }

    fn apply_unsigned_min(&mut self, value: Value, limit: u64) -> Value {
        let limit = self.constant(limit);
        self.function.ins().umin(value, limit)
    }

    /// The quotient and the remainder; Cranelift drops whichever is not used.
    fn divide(&mut self, a: Value, operand: Operand) -> (Value, Value) {
        if let Some(&both) = self.divisions.get(&(a, operand)) {
            return both;
        }
        let b = self.operand(operand);
        let both = match operand {
            Operand::Constant(divisor @ 2..0x8000_0000_0000_0000)
                if self.word != Word::unsigned(u64::MAX) =>
            {
                let quotient = self.divide_by_constant(a, divisor);
                (quotient, self.remainder(a, b, quotient))
            }
            _ if self.word.is_signed() => self.divide_signed(a, b),
            _ => {
                // Zero divides as one does, and the quotient is then cleared.
                let one = self.constant(1);
                let divisor = self.function.ins().umax(b, one);
                let quotient = self.function.ins().udiv(a, divisor);
                (self.function.ins().select(b, quotient, b), self.remainder(a, divisor, quotient))
            }
        };
        self.divisions.insert((a, operand), both);
        both
    }

    /// Multiplies by the reciprocal, which is exact below 2^63. A negative number is complemented
    /// first and last, because `floor(a / d) = !(!a / d)`.
    fn divide_by_constant(&mut self, a: Value, divisor: u64) -> Value {
        let shift = (divisor - 1).ilog2();
        let reciprocal = self.constant((1u128 << (64 + shift)).div_ceil(divisor.into()) as u64);
        let sign = self.word.is_signed().then(|| self.function.ins().sshr_imm_u(a, 63));
        let magnitude = sign.map_or(a, |sign| self.function.ins().bxor(a, sign));
        let high = self.function.ins().umulhi(magnitude, reciprocal);
        let quotient = self.function.ins().ushr_imm_u(high, i64::from(shift));
        sign.map_or(quotient, |sign| self.function.ins().bxor(quotient, sign))
    }

    fn divide_signed(&mut self, a: Value, b: Value) -> (Value, Value) {
        // Division traps on 0 and can on -1. Both divide as 1 does, and `a * b` is their quotient.
        let successor = self.function.ins().iadd_imm_s(b, 1);
        let ordinary = self.function.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, successor, 1);
        let (one, product) = (self.constant(1), self.function.ins().imul(a, b));
        let divisor = self.function.ins().select(ordinary, b, one);
        let dividend = self.function.ins().select(ordinary, a, product);
        let truncated = self.function.ins().sdiv(dividend, divisor);
        let rest = self.remainder(dividend, divisor, truncated);
        // All ones if the quotient was rounded up.
        let signs = self.function.ins().bxor(rest, divisor);
        let opposed = self.function.ins().sshr_imm_u(signs, 63);
        let rounded_up = self.function.ins().select(rest, opposed, rest);
        let correction = self.function.ins().band(divisor, rounded_up);
        (self.function.ins().iadd(truncated, rounded_up), self.function.ins().iadd(rest, correction))
    }

    fn remainder(&mut self, a: Value, b: Value, quotient: Value) -> Value {
        let product = self.function.ins().imul(quotient, b);
        self.function.ins().isub(a, product)
    }
}
