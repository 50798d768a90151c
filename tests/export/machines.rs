//! The machines that programs are written out for.

use levin_jit::Machine;

/// Every feature of machine files that the built-in ones lack.
const EXTRAS: &str = r#"
gt = "a b -- a > b"
ge = "a b -- a >= b"
positive = "a -- a > 0"
ne = "a b -- a != b"
both = "a b -- a && b"
lerp = "a b t -- a + (b - a) * t / 200"
divmod = "a b -- a / b, a % b"
ratio = "a b -- b == 0 ? 0 : a / b"
not = "a -- ~a"
sar = "a b -- sar(a, b)"
check = { stack = "a -- a", do = "require a != 3" }
get = "-- read"
nth = "k -- input(k)"
ninth = { stack = "-- input(input(8) + 1)", steps = "3" }
twice = "-- read + read"
load = "-- cell"
store = { stack = "a --", do = "cell = a" }
trade = { stack = "a -- cell", do = "cell = cell * a; move 1" }
up = "cell = cell + 100"
down = "cell = cell - 1"
right = "move 2"
left = "move -1"
double = { stack = "a -- a + a", in_loop = "a -- a + 1" }
stop = { halts = true }
below = { stack = "a b -- a b", opens = "while a < b" }
scan = { do = "move 1", opens = "while cell" }
forever = { opens = "while 1" }
each = { opens = "repeat cell + read" }
next = { stack = "a -- a + 1", closes = true }
"#;
const PRINTER: &str = r#"say = { stack = "a --", do = "print a" }"#;

pub fn built_in(name: &str) -> Machine {
    Machine::built_in(name).unwrap()
}

pub fn custom(word: &str, prints: bool) -> Machine {
    let base = Machine::built_in_source("int").unwrap().replace("\nabs =", "\n# abs =");
    let cells = if prints { 64 } else { 20_000 };
    let head = base.replace("\"i64\"", &format!("\"{word}\"\ntape = {{ cells = {cells}, start = 1 }}"));
    Machine::parse("custom", &format!("{head}{EXTRAS}{}", if prints { PRINTER } else { "" })).unwrap()
}
