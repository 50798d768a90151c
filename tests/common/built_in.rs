//! The built-in machines, described without reading their files.

use super::model::Expr::{Apply, Cell, Const, Index, Input, Popped, Read};
use super::model::{Action, Control, Effect, Instruction, Model, Tape, Word};

/// The names that [`model`] knows.
pub const NAMES: [&str; 6] = ["int", "seq", "bits32", "bits64", "bf", "01le"];

/// The model of a built-in machine.
pub fn model(name: &str) -> Model {
    match name {
        "int" => stack_machine(Word::I64),
        "seq" => sequences(),
        "bits32" => stack_machine(Word::Unsigned(32)),
        "bits64" => stack_machine(Word::Unsigned(64)),
        "bf" => brainfuck(Word::Unsigned(8), Tape { cells: 65_536, start: 32_768 }),
        "01le" => zero_one_loop_end(),
        _ => panic!("there is no model of `{name}`"),
    }
}

/// Brainfuck on any word and tape.
pub fn brainfuck(word: Word, tape: Tape) -> Model {
    let instructions = [
        ('+', Effect::acting(Action::SetCell(Apply("+", vec![Cell, Const(1)])))),
        ('-', Effect::acting(Action::SetCell(Apply("-", vec![Cell, Const(1)])))),
        ('>', Effect::acting(Action::Move(1))),
        ('<', Effect::acting(Action::Move(-1))),
        ('.', Effect::acting(Action::Print(Cell))),
        (',', Effect::acting(Action::SetCell(Read))),
        ('[', Effect::default().then(Control::While(Cell))),
        (']', Effect::default().then(Control::Close)),
    ];
    let instructions = instructions.map(|(name, effect)| Instruction::new(name, effect)).into();
    Model { word, spaced: false, tape: Some(tape), instructions }
}

fn zero_one_loop_end() -> Model {
    let closing = |name, control| Instruction {
        in_loop: Some(Effect::default().then(Control::Close)),
        ..Instruction::new(name, Effect::default().then(control))
    };
    let print = |bit| Instruction::new(bit, Effect::acting(Action::Print(Const(bit))));
    let instructions =
        vec![print(0), print(1), closing('L', Control::While(Const(1))), closing('E', Control::Halt)];
    Model { word: Word::Unsigned(8), spaced: false, tape: None, instructions }
}

fn sequences() -> Model {
    let (a, b) = (|| Popped(0), || Popped(1));
    let (of, of_two) = (|name, a| Apply(name, vec![a]), |name, a, b| Apply(name, vec![a, b]));
    let functions = [
        ("pow", 2, of("bits", b())),
        ("gcd", 2, of_two("min", of("bits", a()), of("bits", b()))),
        ("binomial", 2, of_two("min", b(), of_two("-", a(), of_two("max", b(), Const(0))))),
        ("sqrt", 1, of_two("/", of("bits", a()), Const(2))),
        ("prime", 1, a()),
        ("is_prime", 1, of("sqrt", of_two("max", a(), Const(0)))),
        ("divisors", 1, of("sqrt", a())),
        ("sigma", 1, of("sqrt", a())),
        ("totient", 1, of("sqrt", a())),
    ];
    let mut model = stack_machine(Word::I64);
    model.instructions.extend(functions.map(|(name, pops, steps)| {
        let result = Apply(name, (0..pops).map(Popped).collect());
        Instruction::new(name, Effect { steps: Some(steps), ..Effect::stack(pops, [result]) })
    }));
    model.instructions.push(Instruction::new("ago", Effect::stack(1, [of("input", a())])));
    model
}

/// Constants need no instructions, because they do what literals do.
fn stack_machine(word: Word) -> Model {
    let shared = [
        ("add", "+", 2),
        ("sub", "-", 2),
        ("mul", "*", 2),
        ("div", "/", 2),
        ("mod", "%", 2),
        ("neg", "-", 1),
        ("and", "&", 2),
        ("or", "|", 2),
        ("xor", "^", 2),
        ("shl", "<<", 2),
        ("shr", ">>", 2),
        ("eq", "==", 2),
        ("lt", "<", 2),
        ("le", "<=", 2),
        ("select", "?", 3),
    ];
    let own: &[_] = match word {
        Word::I64 => &[("abs", "abs", 1), ("min", "min", 2), ("max", "max", 2)],
        Word::Unsigned(_) => &[("not", "~", 1), ("sar", "sar", 2)],
    };
    let operations = shared.iter().chain(own).map(|&(name, operator, pops)| {
        (name, Effect::stack(pops, [Apply(operator, (0..pops).map(Popped).collect())]))
    });
    let inputs = ["x", "y", "z", "w", "u", "v"].into_iter().zip((0..).map(|n| Effect::stack(0, [Input(n)])));
    let others = [
        ("dup", Effect::stack(1, [0, 0].map(Popped))),
        ("swap", Effect::stack(2, [1, 0].map(Popped))),
        ("over", Effect::stack(2, [0, 1, 0].map(Popped))),
        ("drop", Effect::stack(1, [])),
        ("rot", Effect::stack(3, [1, 2, 0].map(Popped))),
        ("times", Effect::stack(1, []).then(Control::Repeat(Popped(0)))),
        ("while", Effect::stack(1, [Popped(0)]).then(Control::While(Popped(0)))),
        ("end", Effect::default().then(Control::Close)),
        ("i", Effect::stack(0, [Index(0)])),
        ("j", Effect::stack(0, [Index(1)])),
    ];
    let instructions =
        inputs.chain(operations).chain(others).map(|(name, effect)| Instruction::new(name, effect)).collect();
    Model { word, spaced: true, tape: None, instructions }
}
