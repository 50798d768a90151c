//! Random programs, written the way that people write small functions.
//!
//! A program is an expression or a loop of one of the usual kinds, perhaps with more arithmetic
//! after it. Operators and constants are drawn independently, at rough everyday frequencies.

use fastrand::Rng;

/// Choices with their weights.
type Menu = &'static [(&'static str, u32)];

/// What the programs of a family of machines tend to hold.
pub struct Style {
    operators: Menu,
    unary: Menu,
    /// Ways to make a truth value of two values.
    tests: Menu,
    constants: Menu,
    /// Starting values of a loop's variables.
    starts: Menu,
    /// The percentages of programs that loop, and of counted loops whose count is a constant.
    loops: u32,
    fixed_counts: u32,
    /// The percentage of counts that are one more than an input.
    inclusive_counts: u32,
    /// The percentage of operations that are unary.
    unary_share: u32,
    /// The percentages of values that are an earlier term, and of those that a constant is raised to.
    earlier_terms: u32,
    exponents: u32,
    /// The number of inputs is one of these.
    pub inputs: [usize; 9],
    /// Whether even a program without loops is meant for small inputs.
    pub grows_fast: bool,
}

pub const INTEGERS: Style = Style {
    operators: &[
        ("add", 100),
        ("sub", 55),
        ("mul", 75),
        ("div", 55),
        ("mod", 50),
        ("and", 14),
        ("or", 6),
        ("xor", 10),
        ("shl", 5),
        ("shr", 10),
        ("min", 10),
        ("max", 10),
        ("eq", 14),
        ("lt", 10),
        ("le", 8),
    ],
    unary: &[("neg", 3), ("abs", 3), ("0 eq", 3)],
    tests: &[("mod 0 eq", 45), ("eq", 20), ("lt", 20), ("le", 15)],
    constants: &[
        ("0", 8),
        ("1", 100),
        ("2", 80),
        ("3", 28),
        ("4", 14),
        ("5", 12),
        ("6", 6),
        ("7", 7),
        ("8", 8),
        ("9", 6),
        ("10", 30),
        ("100", 12),
    ],
    starts: &[("0", 50), ("1", 45), ("2", 6), ("3", 2)],
    loops: 70,
    fixed_counts: 4,
    inclusive_counts: 0,
    unary_share: 7,
    earlier_terms: 0,
    exponents: 0,
    inputs: [1, 1, 1, 1, 1, 2, 2, 2, 3],
    grows_fast: false,
};

pub const SEQUENCES: Style = Style {
    operators: &[
        ("add", 100),
        ("sub", 60),
        ("mul", 85),
        ("div", 50),
        ("mod", 40),
        ("pow", 34),
        ("binomial", 24),
        ("gcd", 14),
        ("and", 7),
        ("or", 4),
        ("xor", 7),
        ("shl", 4),
        ("shr", 4),
        ("min", 5),
        ("max", 5),
        ("eq", 10),
        ("lt", 6),
        ("le", 5),
    ],
    unary: &[
        ("prime", 24),
        ("divisors", 13),
        ("sigma", 13),
        ("totient", 13),
        ("sqrt", 12),
        ("is_prime", 10),
        ("neg", 6),
        ("abs", 6),
        ("0 eq", 5),
    ],
    loops: 50,
    inclusive_counts: 12,
    unary_share: 20,
    earlier_terms: 3,
    exponents: 9,
    inputs: [1, 1, 1, 1, 1, 1, 1, 1, 2],
    grows_fast: true,
    ..INTEGERS
};

/// `TOP` stands for the number of the word's highest bit.
pub const WORDS: Style = Style {
    operators: &[
        ("add", 60),
        ("sub", 60),
        ("mul", 14),
        ("div", 6),
        ("mod", 6),
        ("and", 90),
        ("or", 60),
        ("xor", 70),
        ("shl", 40),
        ("shr", 65),
        ("sar", 14),
        ("eq", 10),
        ("lt", 12),
        ("le", 8),
    ],
    unary: &[("neg", 5), ("not", 6), ("0 eq", 1)],
    tests: &[("and 0 eq", 25), ("eq", 25), ("lt", 30), ("le", 20)],
    constants: &[
        ("0", 8),
        ("1", 120),
        ("2", 25),
        ("3", 12),
        ("4", 16),
        ("8", 16),
        ("16", 14),
        ("TOP", 22),
        ("255", 12),
    ],
    starts: &[("0", 70), ("1", 25)],
    loops: 30,
    fixed_counts: 75,
    ..INTEGERS
};

const COMMUTING: [&str; 9] = ["add", "mul", "and", "or", "xor", "min", "max", "eq", "gcd"];
/// The right operand of these is mostly a constant.
const SCALING: [&str; 5] = ["div", "mod", "shl", "shr", "sar"];
/// The right operand of these is mostly a small one, and they are never swapped.
const RAISING: [&str; 2] = ["pow", "binomial"];
const DEGREES: Menu = &[("2", 50), ("3", 28), ("4", 12), ("5", 6), ("6", 4)];
const BASES: Menu = &[("2", 56), ("3", 14), ("1 neg", 12), ("4", 6), ("10", 7), ("5", 5)];
const LAGS: Menu = &[("1 ago", 6), ("2 ago", 3), ("3 ago", 1)];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Expression,
    /// A counted loop over so many variables.
    Fold(usize),
    Descent,
    FirstSuchThat,
    Nest,
}

/// What an expression can name, besides inputs and constants.
#[derive(Clone, Copy, Default)]
struct Scope {
    /// The variables on the stack, and the values that lie above them.
    variables: usize,
    above: usize,
    indices: usize,
}

pub struct Generator<'a> {
    pub rng: &'a mut Rng,
    pub style: &'a Style,
    pub inputs: usize,
    pub words: Vec<&'static str>,
}

impl Generator<'_> {
    pub fn kind(&mut self) -> Kind {
        let loops = [
            (Kind::Fold(1), 150),
            (Kind::Fold(2), 50),
            (Kind::Fold(3), 6),
            (Kind::Descent, 100),
            (Kind::FirstSuchThat, 20),
            // A nest is slow to try, so it gets less than its share.
            (Kind::Nest, 1),
        ];
        if self.percent(self.style.loops) { self.pick(&loops) } else { Kind::Expression }
    }

    pub fn program(&mut self, kind: Kind) -> String {
        let outside = Scope { variables: 1, ..Scope::default() };
        self.words.clear();
        match kind {
            Kind::Expression => self.term(Scope::default(), |generator, _| generator.input()),
            Kind::Fold(variables) => self.fold(variables),
            Kind::Descent => self.descent(),
            Kind::FirstSuchThat => self.first_such_that(),
            Kind::Nest => self.nest(),
        }
        match kind {
            Kind::Expression => self.update(outside, 2, 70),
            _ => self.update(outside, 0, 20),
        }
        self.words.join(" ")
    }

    /// A counted loop over some variables, each updated as it comes to the top.
    fn fold(&mut self, variables: usize) {
        for _ in 0..variables {
            self.start();
        }
        self.count(0);
        let scope = Scope { variables, above: 0, indices: 1 };
        let turn = ["swap", "rot"][usize::from(variables == 3)];
        if variables == 1 {
            self.update(scope, 1, 45);
        } else {
            self.update(scope, 0, 25);
            self.words.push(turn);
            self.update(scope, 1, 30);
            if self.percent(25) {
                self.words.push(turn);
                self.update(scope, 0, 40);
            }
        }
        self.words.push("end");
        for _ in 1..variables {
            let last = self.pick(&[("drop", 85), ("swap drop", 10), ("add", 5)]);
            self.words.push(last);
        }
    }

    /// A loop that wears one variable down to zero and gathers a result in another.
    fn descent(&mut self) {
        self.start();
        self.argument();
        self.words.push("while");
        let (own, both) =
            (Scope { variables: 1, ..Scope::default() }, Scope { variables: 2, ..Scope::default() });
        let order = self.pick(&[(0, 60), (1, 25), (2, 15)]);
        if order == 1 {
            self.update(own, 1, 10);
        }
        self.words.push("swap");
        self.update(both, 1, 25);
        if order < 2 {
            self.words.push("swap");
        }
        if order == 0 {
            self.update(own, 1, 10);
        }
        self.words.push("end drop");
    }

    /// A loop that steps a variable until some condition on it fails.
    fn first_such_that(&mut self) {
        let scope = Scope { variables: 1, ..Scope::default() };
        self.start();
        self.words.push("1 while drop");
        if self.percent(60) {
            self.words.push("1 add");
        } else {
            self.update(scope, 1, 10);
        }
        let operators = 1 + usize::from(self.percent(40));
        self.expression(scope, operators);
        self.words.push("end drop");
    }

    fn nest(&mut self) {
        self.start();
        self.count(0);
        self.count(1);
        self.update(Scope { variables: 1, above: 0, indices: 2 }, 1, 25);
        self.words.push("end");
        self.update(Scope { variables: 1, above: 0, indices: 1 }, 0, 15);
        self.words.push("end");
    }

    fn start(&mut self) {
        if self.percent(22) {
            self.argument();
        } else {
            let start = self.pick(self.style.starts);
            self.words.push(start);
        }
    }

    fn count(&mut self, indices: usize) {
        if indices > 0 && self.percent(60) {
            self.words.push("i");
        } else if self.percent(self.style.fixed_counts) {
            let count = self.pick(&[("TOP", 6), ("8", 1), ("4", 1), ("3", 1)]);
            self.words.push(count);
        } else if self.percent(self.style.inclusive_counts) {
            self.input();
            self.words.push("1 add");
        } else {
            self.argument();
        }
        self.words.push("times");
    }

    /// An input, now and then adjusted.
    fn argument(&mut self) {
        self.input();
        self.update(Scope::default(), 0, 10);
    }

    /// Changes the value on top `at_least` times, and again for as long as a chance holds.
    fn update(&mut self, scope: Scope, at_least: usize, percent_more: u32) {
        for done in 0.. {
            if done >= at_least && !self.percent(percent_more) {
                break;
            }
            let operators = self.pick(&[(0, 58), (1, 28), (2, 11), (3, 3)]);
            self.operation(scope, operators);
        }
    }

    /// Combines the value on top with an expression of so many operators.
    fn operation(&mut self, scope: Scope, operators: usize) {
        if self.percent(self.style.unary_share) {
            let unary = self.pick(self.style.unary);
            return self.words.push(unary);
        }
        if scope.above == 0 && self.percent(8) {
            return self.conditional(scope);
        }
        if self.percent(2) {
            self.expression(scope, operators.min(1));
            self.expression(Scope { above: scope.above + 1, ..scope }, 0);
            return self.words.push("select");
        }
        let operator = self.pick(self.style.operators);
        if RAISING.contains(&operator) && self.percent(55) {
            let degree = self.pick(DEGREES);
            self.words.push(degree);
        } else if operators == 0 && self.percent(if SCALING.contains(&operator) { 60 } else { 35 }) {
            self.constant();
        } else {
            self.expression(scope, operators);
        }
        if !COMMUTING.contains(&operator) && !RAISING.contains(&operator) && self.percent(8) {
            self.words.push("swap");
        }
        self.words.push(operator);
    }

    /// Counts where a test holds, or adds up values there, or keeps the value only there.
    fn conditional(&mut self, scope: Scope) {
        self.leaf(scope);
        let inner = Scope { above: scope.above + 1, ..scope };
        if self.percent(15) {
            self.operation(inner, 0);
        }
        if self.percent(40) {
            self.constant();
        } else {
            let operators = usize::from(self.percent(20));
            self.expression(inner, operators);
        }
        let test = self.pick(self.style.tests);
        self.words.push(test);
        if self.percent(25) {
            self.expression(inner, 0);
            self.words.push("mul");
        }
        let combine = self.pick(&[("add", 80), ("mul", 12), ("sub", 4), ("or", 4)]);
        self.words.push(combine);
    }

    fn expression(&mut self, scope: Scope, mut operators: usize) {
        self.term(scope, Self::leaf);
        while operators > 0 {
            let inner = if self.percent(20) { self.rng.usize(..operators) } else { 0 };
            self.operation(Scope { above: scope.above + 1, ..scope }, inner);
            operators -= inner + 1;
        }
    }

    /// What `plain` writes, or a constant to that power, or an earlier term of the sequence.
    fn term(&mut self, scope: Scope, plain: fn(&mut Self, Scope)) {
        if self.percent(self.style.earlier_terms) {
            let lag = self.pick(LAGS);
            self.words.push(lag);
        } else if self.percent(self.style.exponents) {
            let (base, above) = (self.pick(BASES), Scope { above: scope.above + 1, ..scope });
            self.words.push(base);
            plain(self, above);
            self.update(above, 0, 20);
            self.words.push("pow");
        } else {
            plain(self, scope);
        }
    }

    /// A value that is not a constant, as a rule. Only the top two places of the stack can be copied.
    fn leaf(&mut self, scope: Scope) {
        let weight = |available: bool, weight| if available { weight } else { 0 };
        let word = self.pick(&[
            ("input", if scope.variables > 1 { 12 } else { 40 }),
            ("constant", 2),
            ("i", weight(scope.indices > 0, if scope.variables > 1 { 15 } else { 60 })),
            ("j", weight(scope.indices > 1, 40)),
            ("dup", weight(scope.variables > 0 && scope.above == 0, 16)),
            ("over", weight(scope.variables > 0 && scope.above == 1, 14)),
            ("over", weight(scope.variables > 1 && scope.above == 0, 100)),
        ]);
        match word {
            "input" => self.input(),
            "constant" => self.constant(),
            word => self.words.push(word),
        }
    }

    fn input(&mut self) {
        self.words.push(["x", "y", "z"][self.rng.usize(..self.inputs)]);
    }

    fn constant(&mut self) {
        let constant = self.pick(self.style.constants);
        self.words.push(constant);
    }

    /// No chance takes no draw, so what one style lacks does not disturb its corpus.
    fn percent(&mut self, percent: u32) -> bool {
        percent > 0 && self.rng.u32(..100) < percent
    }

    fn pick<T: Copy>(&mut self, menu: &[(T, u32)]) -> T {
        let mut left = self.rng.u32(..menu.iter().map(|(_, weight)| weight).sum::<u32>());
        let chosen =
            menu.iter().find(|&&(_, weight)| left.checked_sub(weight).map(|rest| left = rest).is_none());
        chosen.expect("the weights cover the draw").0
    }
}
