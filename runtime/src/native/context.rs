//! A run as generated code sees it, with its calls to the host.

use std::any::Any;
use std::mem::offset_of;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Cursor, Host, Return};

/// What generated code sees of a run. It reads and writes the fields at the offsets given here.
#[repr(C)]
pub struct Context<'a> {
    pub(super) fuel: i64,
    pub(super) pc: usize,
    pub(super) head: *mut u64,
    first: *mut u64,
    last: *mut u64,
    print: extern "C" fn(&mut Self, u64, i64, u32) -> u32,
    read: extern "C" fn(&mut Self) -> u64,
    input: extern "C" fn(&mut Self, u64) -> u64,
    refuel: extern "C" fn(&mut Self, i64) -> i64,
    call: extern "C" fn(&mut Self, u32, u64, u64, u64, u32) -> u32,
    result: u64,
    host: &'a mut dyn Host,
    /// What the host panicked with. It waits here until the generated code has returned.
    pub(super) panic: Option<Box<dyn Any + Send>>,
}

impl<'a> Context<'a> {
    /// The fuel, read on entry and written on exit. Around a call, it is written and then read.
    pub const FUEL: i32 = offset_of!(Self, fuel) as i32;
    /// The index of the IR instruction that ended the run, written on exit.
    pub const PC: i32 = offset_of!(Self, pc) as i32;
    /// The address of the cell under the head, read on entry and written on exit.
    pub const HEAD: i32 = offset_of!(Self, head) as i32;
    /// The address of the first cell that the head may visit.
    pub const FIRST: i32 = offset_of!(Self, first) as i32;
    /// The address of the last cell that the head may visit.
    pub const LAST: i32 = offset_of!(Self, last) as i32;
    /// [`Host::print`], with the context as its first argument.
    pub const PRINT: i32 = offset_of!(Self, print) as i32;
    /// [`Host::read`], with the context as its argument.
    pub const READ: i32 = offset_of!(Self, read) as i32;
    /// [`Host::input`], with the context as its first argument.
    pub const INPUT: i32 = offset_of!(Self, input) as i32;
    /// [`Host::refuel`], with the context as its first argument.
    pub const REFUEL: i32 = offset_of!(Self, refuel) as i32;
    /// [`Host::call`], on the context, the number, the operands and the position. Returns whether to go on.
    pub const CALL: i32 = offset_of!(Self, call) as i32;
    /// The result of the last call.
    pub const RESULT: i32 = offset_of!(Self, result) as i32;

    /// `cells` is the address of a tape of `length` cells, margins included.
    #[inline]
    pub(super) fn new(cursor: Cursor, cells: *mut u64, length: usize, host: &'a mut dyn Host) -> Self {
        extern "C" fn call(context: &mut Context, number: u32, a: u64, b: u64, c: u64, position: u32) -> u32 {
            let fuel = context.fuel;
            let Return { value, fuel } = context
                .ask(|host| host.call(number as u8, [a, b, c], fuel, position))
                .unwrap_or(Return { value: None, fuel });
            (context.result, context.fuel) = (value.unwrap_or_default(), fuel);
            value.is_some().into()
        }
        extern "C" fn print(context: &mut Context, value: u64, fuel: i64, position: u32) -> u32 {
            context.ask(|host| host.print(value, fuel, position)).unwrap_or(false).into()
        }
        extern "C" fn read(context: &mut Context) -> u64 {
            context.ask(|host| host.read()).unwrap_or(0)
        }
        extern "C" fn input(context: &mut Context, number: u64) -> u64 {
            context.ask(|host| host.input(number)).unwrap_or(0)
        }
        extern "C" fn refuel(context: &mut Context, fuel: i64) -> i64 {
            context.ask(|host| host.refuel(fuel)).unwrap_or(-1)
        }
        Self {
            fuel: cursor.fuel,
            pc: 0,
            head: cells.wrapping_add(cursor.head),
            first: cells.wrapping_add(crate::TAPE_MARGIN),
            last: cells.wrapping_add(length).wrapping_sub(crate::TAPE_MARGIN + 1),
            print,
            read,
            input,
            refuel,
            call,
            result: 0,
            host,
            panic: None,
        }
    }

    /// A panic must not unwind through generated code, so it is kept, and the host is not asked
    /// again. The run then stops at its next print, call or end of fuel.
    #[inline]
    fn ask<T>(&mut self, question: impl FnOnce(&mut dyn Host) -> T) -> Option<T> {
        if self.panic.is_some() {
            return None;
        }
        catch_unwind(AssertUnwindSafe(|| question(self.host))).map_err(|panic| self.panic = Some(panic)).ok()
    }
}
