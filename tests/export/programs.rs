//! Random programs and values.

use fastrand::Rng;
use levin_jit::{BigInt, Machine, Program, Word};

/// What the instructions that random programs draw pop and push.
const ARITIES: [(usize, usize, &str); 10] = [
    (0, 0, "up down right left stop scan forever each"),
    (0, 1, "x y z i j get twice load ninth"),
    (1, 0, "drop store say times"),
    (
        1,
        1,
        "neg not abs positive check trade double while nth ago sqrt bits prime is_prime divisors sigma totient",
    ),
    (1, 2, "dup"),
    (
        2,
        1,
        "add sub mul div mod min max and or xor shl shr sar eq lt le gt ge ne both ratio pow gcd binomial",
    ),
    (2, 2, "swap divmod below"),
    (2, 3, "over"),
    (3, 1, "select lerp"),
    (3, 3, "rot"),
];
const OPENERS: [&str; 6] = ["times", "while", "below", "scan", "forever", "each"];

pub fn random_value(word: Word, rng: &mut Rng) -> BigInt {
    let (bits, size) = (i128::from(word.bits()), 1i128 << word.bits());
    let value = match rng.u8(..10) {
        0..6 => rng.i128(0..6),
        6 => rng.i128(-3..=0),
        7 => size / 2 + rng.i128(-1..=1),
        8 => bits + rng.i128(-1..=1),
        _ => rng.i128(0..size) >> rng.u32(..word.bits()),
    };
    let lowest = if word.is_signed() { -size / 2 } else { 0 };
    ((value - lowest).rem_euclid(size) + lowest).into()
}

pub fn random_program(machine: &Machine, rng: &mut Rng) -> String {
    let mut names: Vec<_> = machine.instruction_names().collect();
    if !names.contains(&"dup") {
        // Without a stack, enough draws are well formed as they come.
        let length = rng.usize(..20);
        let draw = || (0..length).map(|_| *rng.choice(&names).unwrap()).collect::<String>();
        return std::iter::repeat_with(draw).find(|text| Program::parse(machine, text).is_ok()).unwrap();
    }
    let has_next = names.contains(&"next");
    names.retain(|name| arity(name).is_some());
    names.extend(["x", "y", "i", "dup", "swap", "over", "times", "times", "times"]);
    let mut writer = Writer { rng, word: machine.word(), names, has_next, words: Vec::new(), depth: 0 };
    writer.block(1, 0, 0);
    writer.words.join(" ")
}

/// Writes well-formed programs for machines with a stack.
struct Writer<'a> {
    rng: &'a mut Rng,
    word: Word,
    names: Vec<&'a str>,
    has_next: bool,
    words: Vec<String>,
    depth: usize,
}

impl Writer<'_> {
    /// Writes some instructions that leave `depth` values, inside so many loops.
    fn block(&mut self, depth: usize, loops: usize, counted: usize) {
        for _ in 0..self.rng.usize(1..18 / (loops + 1)) {
            let name = *self.rng.choice(&self.names).unwrap();
            let fits = match name {
                "i" => counted > 0,
                "j" => counted > 1,
                "stop" => self.depth == 1,
                _ => self.depth < 12 && (loops < 3 || !OPENERS.contains(&name)),
            };
            if !fits {
                continue;
            }
            self.write(name);
            if OPENERS.contains(&name) {
                self.block(self.depth, loops + 1, counted + usize::from(["times", "each"].contains(&name)));
                if name == "while" && self.rng.bool() {
                    self.words.push("2 div".into());
                }
                let steps = self.has_next && self.depth > 0 && self.rng.bool();
                self.words.push(if steps { "next" } else { "end" }.into());
            }
        }
        self.fill(depth);
        while self.depth > depth {
            let name = self.rng.choice(["add", "sub", "xor", "drop"]).unwrap();
            self.words.push(if self.depth > 1 { name } else { "drop" }.into());
            self.depth -= 1;
        }
    }

    fn write(&mut self, name: &str) {
        let (pops, pushes) = arity(name).unwrap();
        self.fill(pops);
        self.words.push(name.into());
        self.depth = self.depth - pops + pushes;
    }

    fn fill(&mut self, depth: usize) {
        while self.depth < depth {
            let input = self.rng.choice(["x", "y", "z"]).unwrap().into();
            self.words.push(if self.rng.bool() {
                input
            } else {
                random_value(self.word, self.rng).to_string()
            });
            self.depth += 1;
        }
    }
}

fn arity(name: &str) -> Option<(usize, usize)> {
    let row = ARITIES.iter().find(|(.., names)| names.split(' ').any(|known| known == name));
    row.map(|&(pops, pushes, _)| (pops, pushes))
}
