//! Random values, programs and machines. The same seed gives the same ones on every host.

use fastrand::Rng;
use levin_jit::{BigInt, Machine, Program};

use super::model::{Action, Control, Effect, Expr, FUNCTIONS, Instruction, Model, OPERATORS, Tape, Word};

/// Tries to find a place for one instruction before another is chosen.
const TRIES: usize = 200;

/// One of the items.
pub fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

/// The values at which arithmetic on a word is most likely to go wrong.
pub fn extremes(word: Word) -> Vec<i128> {
    let (low, high) = word.range().into_inner();
    let (bits, root) = (i128::from(word.bits()), 1 << (word.bits() / 2));
    let mut values = vec![low, low + 1, -3, -2, -1, 0, 1, 2, 3, 7, bits - 1, bits, 65, root, root + 1];
    values.extend([low / 2, high / 2, high / 2 + 1, high - 1, high]);
    values.retain(|value| word.range().contains(value));
    values.sort_unstable();
    values.dedup();
    values
}

/// A value of the word: mostly a small one, so that loops end, and often an extreme one.
pub fn value(rng: &mut Rng, word: Word) -> i128 {
    match rng.u8(..10) {
        0 => rng.i128(word.range()),
        1..=2 => pick(rng, &extremes(word)),
        _ => rng.i128(0..6),
    }
}

/// `count` arguments that fit the machine's word.
pub fn arguments(rng: &mut Rng, machine: &Machine, count: usize) -> Vec<BigInt> {
    (0..count).map(|_| value(rng, Word::of(machine)).into()).collect()
}

/// A well-formed program of any machine, of about `length` instructions, with literals where it has them.
///
/// It grows by insertions that the parser accepts. An instruction gets many tries, each with other
/// companions, so that those with strict needs, such as loops, are as common as the rest.
pub fn program(rng: &mut Rng, machine: &Machine, length: usize) -> Program {
    let literals = [(); 2].map(|()| value(rng, Word::of(machine)).to_string());
    let names: Vec<&str> = machine.instruction_names().chain(literals.iter().map(String::as_str)).collect();
    let parse = |words: &[&str]| {
        Program::parse(machine, &words.join(" ")).ok().filter(|program| program.length() == words.len())
    };
    let mut words = Vec::new();
    for _ in 0..20 * (length + 1) {
        if words.len() >= length.max(1) {
            break;
        }
        let wanted = pick(rng, &names);
        let grown = (0..TRIES).find_map(|_| {
            let mut grown = words.clone();
            let centre = rng.usize(..=grown.len());
            grown.insert(centre, wanted);
            for _ in 0..rng.u8(..3) {
                let place = rng.usize(centre.saturating_sub(6)..=grown.len().min(centre + 6));
                grown.insert(place, pick(rng, &names));
            }
            parse(&grown).map(|_| grown)
        });
        words = grown.unwrap_or(words);
    }
    parse(&words).expect("the machine has a short program")
}

/// A tape that a short program can fall off.
pub fn tape(rng: &mut Rng) -> Tape {
    let cells = rng.usize(1..10);
    Tape { cells, start: rng.usize(..cells) }
}

/// A small machine with every kind of instruction. It names the first `inputs` inputs.
/// [`Model::machine`] loads it, and `to_string` gives its file.
pub fn model(rng: &mut Rng, inputs: usize) -> Model {
    let word = pick(rng, &Word::ALL);
    let tape = rng.bool().then(|| tape(rng));
    let mut maker =
        Maker { word, has_tape: tape.is_some(), has_streams: rng.bool(), picks_inputs: false, inputs, rng };
    let mut effects = vec![
        Effect::stack(0, [if inputs > 0 { Expr::Input(0) } else { maker.constant() }]),
        Effect::stack(1, []),
        Effect::default().then(Control::Close),
        maker.counted_opener(),
        maker.conditional_opener(),
    ];
    // A search leaves out what picks an input, so the instructions that every program needs do not.
    maker.picks_inputs = inputs > 0;
    effects.extend((0..maker.rng.u8(3..9)).map(|_| maker.any_effect()));
    if maker.rng.bool() {
        for effect in &mut effects[1..] {
            effect.steps = maker.one_in(3).then(|| maker.steps(effect.pops));
        }
    }
    let mut instructions: Vec<_> = effects
        .into_iter()
        .enumerate()
        .map(|(n, effect)| Instruction::new(format!("op{n}"), effect))
        .collect();
    for instruction in &mut instructions[3..] {
        instruction.in_loop = maker.one_in(8).then(|| maker.any_effect());
    }
    Model { word, spaced: true, tape, instructions }
}

struct Maker<'a> {
    rng: &'a mut Rng,
    word: Word,
    has_tape: bool,
    has_streams: bool,
    picks_inputs: bool,
    inputs: usize,
}

impl Maker<'_> {
    fn one_in(&mut self, cases: u8) -> bool {
        self.rng.u8(..cases) == 0
    }

    fn any_effect(&mut self) -> Effect {
        let (pops, pushes) = (self.rng.usize(..4), self.rng.usize(..3));
        match self.rng.u8(..16) {
            0 => self.counted_opener(),
            1 => self.conditional_opener(),
            2..=3 => self.plain(pops % 3, pushes).then(Control::Close),
            4 => self.plain(pops % 2, pushes % 2).then(Control::Halt),
            5..=6 => {
                let count = self.rng.usize(1..5);
                Effect::stack(pops + 1, (0..count).map(|_| Expr::Popped(self.rng.usize(..=pops))))
            }
            7..=9 => Effect { actions: self.actions(0), ..Effect::default() },
            _ => self.plain(pops, pushes.max(1)),
        }
    }

    fn plain(&mut self, pops: usize, pushes: usize) -> Effect {
        let actions = if self.one_in(3) { self.actions(pops) } else { Vec::new() };
        let depth = if pushes > 1 { 2 } else { 3 };
        Effect { actions, ..Effect::stack(pops, (0..pushes).map(|_| self.expr(pops, depth, true))) }
    }

    fn counted_opener(&mut self) -> Effect {
        let (pops, pushes) = (self.rng.usize(..3), usize::from(self.one_in(3)));
        self.plain(pops, pushes).then(Control::Repeat(self.expr(pops, 1, true)))
    }

    fn conditional_opener(&mut self) -> Effect {
        let pops = self.rng.usize(usize::from(!self.has_tape)..3);
        let condition = if self.has_tape && self.rng.bool() { Expr::Cell } else { self.expr(pops, 2, false) };
        let actions = if self.one_in(4) { self.actions(pops) } else { Vec::new() };
        Effect { actions, ..Effect::stack(pops, (0..pops).map(Expr::Popped)) }.then(Control::While(condition))
    }

    /// Mostly few, so that runs get far.
    fn steps(&mut self, pops: usize) -> Expr {
        let steps = self.expr(pops, 1, true);
        if self.one_in(4) { steps } else { Expr::Apply("min", vec![steps, Expr::Const(9)]) }
    }

    fn actions(&mut self, pops: usize) -> Vec<Action> {
        (0..self.rng.usize(1..4)).map(|_| self.action(pops)).collect()
    }

    fn action(&mut self, pops: usize) -> Action {
        match self.rng.u8(..8) {
            0..=1 if self.has_tape => Action::Move(self.rng.i32(-2..=2)),
            2..=3 if self.has_tape => {
                Action::SetCell(Expr::Apply(pick(self.rng, &["+", "-"]), vec![Expr::Cell, self.constant()]))
            }
            4 if self.has_tape => Action::SetCell(self.expr(pops, 2, true)),
            0..=6 if self.has_streams => Action::Print(self.expr(pops, 2, true)),
            // Two chances to hold, or few runs would get far.
            _ => Action::Require(Expr::Apply("||", vec![self.expr(pops, 1, true), self.leaf(pops, true)])),
        }
    }

    fn expr(&mut self, pops: usize, depth: usize, may_read: bool) -> Expr {
        if depth == 0 || self.one_in(4) {
            return self.leaf(pops, may_read);
        }
        let (name, operands) = match self.rng.u8(..20) {
            // `abs` does not nest, so it stays next to the leaves.
            0 if self.word == Word::I64 && depth <= 1 => ("abs", 1),
            0..=1 => (pick(self.rng, &["-", "~", "!"]), 1),
            2..=3 if depth <= 2 => ("?", 3),
            4..=5 => (pick(self.rng, &["min", "max", "sar"]), 2),
            6..=8 if self.word == Word::I64 => pick(self.rng, &FUNCTIONS),
            9 if self.picks_inputs && depth <= 2 => return self.input_at(pops, depth, may_read),
            _ => {
                let level = pick(self.rng, &OPERATORS);
                (pick(self.rng, level), 2)
            }
        };
        Expr::Apply(name, (0..operands).map(|_| self.expr(pops, depth - 1, may_read)).collect())
    }

    fn input_at(&mut self, pops: usize, depth: usize, may_read: bool) -> Expr {
        match self.expr(pops, depth - 1, may_read) {
            // A small constant would name an input that the machine is not to have.
            Expr::Const(number @ 0..8) => Expr::Apply("input", vec![Expr::Const(number + 8)]),
            Expr::Apply("-", operands) if operands.len() == 1 => Expr::Apply("input", vec![Expr::Const(-1)]),
            number => Expr::Apply("input", vec![number]),
        }
    }

    fn leaf(&mut self, pops: usize, may_read: bool) -> Expr {
        match self.rng.u8(..24) {
            0 => Expr::Index(self.one_in(4).into()),
            1..=2 if may_read && self.has_streams => Expr::Read,
            3..=6 if self.has_tape => Expr::Cell,
            0..=16 if pops > 0 => Expr::Popped(self.rng.usize(..pops)),
            0..=18 if self.inputs > 0 => Expr::Input(self.rng.usize(..self.inputs)),
            _ => self.constant(),
        }
    }

    fn constant(&mut self) -> Expr {
        Expr::Const(value(self.rng, self.word))
    }
}
