//! Programs as people read them, and as functions in other languages.
//!
//! A program is built once into a [`tree`], which a few passes tidy. The printers only spell it.

mod build;
mod c;
mod code;
mod foregone;
mod functions;
mod inline;
mod liveness;
mod names;
mod python;
mod rust;
mod simplify;
mod tree;

use std::panic::resume_unwind;
use std::thread;

use crate::Program;
use tree::{Function, Purpose};

/// Each round of tidying reads the whole program. Only a contrived one gains from more than a few.
const MAX_ROUNDS: usize = 16;
/// The passes recurse into loops, and take less than this much stack for each.
const STACK_PER_LOOP: usize = 8 << 10;
/// Any thread has the stack for so many.
const SHALLOW: usize = 16;

/// A language that programs can be written out in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// Python 3. A signed word becomes an unbounded integer.
    Python,
    /// Rust, edition 2021 or later.
    Rust,
    /// C11.
    C,
}

impl Program {
    /// The program in a notation close to Python, for a person to read. `names` are those of the inputs.
    ///
    /// Arithmetic is the machine's own, and `for i in 1..n` includes `n`.
    ///
    /// ```
    /// use levin_jit::{Machine, Program};
    ///
    /// let program = Program::parse(&Machine::built_in("int")?, "x x 1 add mul 2 div")?;
    /// assert_eq!(program.readable(&["n".into()]), "n * (n + 1) // 2");
    /// # Ok::<(), levin_jit::Error>(())
    /// ```
    pub fn readable(&self, names: &[String]) -> String {
        self.with_stack(|| python::readable(&self.function(Purpose::Reading, names), names))
    }

    /// Like [`readable`](Self::readable), for a program whose inputs are `n`, `a(n - 1)`, `a(n - 2)` and so on.
    pub(crate) fn readable_as_sequence(&self) -> String {
        let names = ["n", "a"].map(String::from);
        self.with_stack(|| python::readable(&self.function(Purpose::ReadingSequence, &names), &names))
    }

    /// The source of a standalone function `f`, with one parameter for each of `names` and for any
    /// further input that the program needs. A name is changed as far as the language requires.
    ///
    /// Wherever the program halts, `f` gives the same output; where it faults, `f` may do anything.
    /// If the machine cannot print, `f` returns the result. Otherwise the output may be endless, so
    /// `f` hands it over value by value: in Python it is a generator, and in Rust and C its last
    /// parameter is a callback that takes a value and returns whether to go on.
    ///
    /// An instruction of a [`Host`](crate::Host) calls a function of its name, which you supply. That
    /// takes the operands and returns the result, if any; the state is its own affair, as is ending the run.
    ///
    /// Python itself refuses loops that nest more than 20 deep.
    pub fn emit(&self, language: Language, names: &[String]) -> String {
        self.with_stack(|| {
            let function = self.function(Purpose::Running, names);
            match language {
                Language::Python => python::emit(&function, names),
                Language::Rust => rust::emit(&foregone::hide(function), names),
                Language::C => c::emit(&foregone::hide(function), names),
            }
        })
    }

    /// Calls `write` on a stack that is deep enough for the program's loops.
    fn with_stack(&self, write: impl FnOnce() -> String + Send) -> String {
        let nesting = self.nesting();
        if nesting <= SHALLOW {
            return write();
        }
        let builder = thread::Builder::new().stack_size((nesting + 8 * SHALLOW) * STACK_PER_LOOP);
        thread::scope(|scope| builder.spawn_scoped(scope, write).expect("a thread can be started").join())
            .unwrap_or_else(|panic| resume_unwind(panic))
    }

    fn function(&self, purpose: Purpose, names: &[String]) -> Function {
        let needed = if purpose == Purpose::ReadingSequence { 0 } else { self.inputs() };
        let mut function = build::function(self, purpose, names.len().max(needed));
        for _ in 0..MAX_ROUNDS {
            let before = function.body.clone();
            simplify::simplify(&mut function);
            liveness::drop_dead_code(&mut function);
            if function.body == before {
                break;
            }
        }
        inline::inline(&mut function);
        liveness::reuse_variables(&mut function);
        simplify::spell_out_tests(&mut function);
        function
    }
}

#[cfg(test)]
mod tests {
    use crate::{Machine, Program};

    #[test]
    fn inputs_read_as_earlier_terms() {
        for (text, expected) in [
            ("y 2 ago add 12 ago x mul add", "a(n - 1) + a(n - 2) + a(n - 12) * n"),
            ("0 ago -1 ago add x ago add", "n + 0 + a(0)"),
            ("x y sub ago x 1 add 2 div ago add", "a(a(n - 1)) + a(n - (n + 1) // 2)"),
            ("0 x times i 1 add ago add end", "b = 0\nfor i in 1..n:\n    b = b + a(n - (i + 1))\nreturn b"),
        ] {
            let program = Program::parse(&Machine::built_in("seq").unwrap(), text).unwrap();
            assert_eq!(program.readable_as_sequence(), expected);
        }
    }
}
