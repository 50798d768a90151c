//! The readable form, and emitted code against the machine itself.

use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use levin_jit::{Backend, BigInt, Language, Machine, Program, RunOptions, Status, Word};

const PROGRAMS: usize = 200;
/// Endless printers are compared on so many values.
const MAX_OUTPUT: usize = 40;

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

const COLUMNS: &str = "x|y|a|b|i|n|p|f|_|||in|int|min|max|type|self|Self|None|range|iter|next|new_a|print|\
    tape|inputs|sar|shl|opaque|pick|math|len|sum|gcd|prime|ipow|floor_div|llabs|assert|bool|NULL|INT64_MIN|uint8_t|int64_t|__LINE__|a__b|\
    Total Cost ($)|größe|e\u{301}|İ|数|ｘ|x²|2nd|x_2|in_|\"'|*/ oops /*|a\nb|\\|x): pass\nimport os #|\u{202e}\0";

fn built_in(name: &str) -> Machine {
    Machine::built_in(name).unwrap()
}

fn custom(word: &str, prints: bool) -> Machine {
    let base = Machine::built_in_source("int").unwrap().replace("\nabs =", "\n# abs =");
    let cells = if prints { 64 } else { 20_000 };
    let head = base.replace("\"i64\"", &format!("\"{word}\"\ntape = {{ cells = {cells}, start = 1 }}"));
    Machine::parse("custom", &format!("{head}{EXTRAS}{}", if prints { PRINTER } else { "" })).unwrap()
}

fn strings(names: &[&str]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}

#[track_caller]
fn reads_as(machine: &Machine, text: &str, lines: &[&str]) {
    assert_eq!(Program::parse(machine, text).unwrap().readable(&[]), lines.join("\n"));
}

#[test]
fn a_program_without_loops_reads_as_one_expression() {
    let (int, bits) = (built_in("int"), built_in("bits32"));
    reads_as(&int, "x x 1 add mul 2 div", &["x * (x + 1) // 2"]);
    reads_as(&int, "x dup 1 sub and", &["x & (x - 1)"]);
    reads_as(&int, "x 2 mul 2 3 add y sub sub", &["x * 2 - (2 + 3 - y)"]);
    reads_as(&int, "x y sub abs neg", &["-abs(x - y)"]);
    reads_as(&int, "x 1 and 0 eq x y lt add", &["((x & 1) == 0) + (x < y)"]);
    reads_as(&int, "x y le x -1 select", &["x if x <= y else -1"]);
    reads_as(&int, "x y add dup mul", &["a = x + y", "return a * a"]);
    reads_as(&bits, "x not 0x55555555 and 1 sar", &["sar(~x & 0x55555555, 1)"]);
    reads_as(&custom("i64", false), "x y gt", &["x > y"]);
}

#[test]
fn functions_read_as_calls() {
    let seq = built_in("seq");
    reads_as(&seq, "x prime x totient gcd sqrt", &["sqrt(gcd(prime(x), totient(x)))"]);
    reads_as(&seq, "-1 x pow 2 x 1 add pow mul", &["(-1) ** x * 2 ** (x + 1)"]);
    reads_as(&seq, "x 2 pow 3 y 2 pow pow pow neg", &["-((x ** 2) ** (3 ** (y ** 2)))"]);
}

#[test]
fn a_constant_number_picks_its_input_by_name() {
    let columns: Vec<_> = (0..10).map(|number| format!("t{number}")).collect();
    let program = Program::parse(&built_in("seq"), "1 ago 9 ago add 10 ago add x ago add").unwrap();
    assert_eq!(program.inputs(), 1);
    assert_eq!(program.readable(&columns), "t1 + t9 + 0 + input(t0)");
}

#[test]
fn loops_have_variables_only_for_what_they_change() {
    let int = built_in("int");
    reads_as(&int, "1 x times i mul end", &["a = 1", "for i in 1..x:", "    a = a * i", "return a"]);
    reads_as(
        &int,
        "x y while swap over mod end drop",
        &["a, b = x, y", "while b != 0:", "    a, b = b, a % b", "return a"],
    );
    reads_as(
        &int,
        "x 1 y times over mul end swap drop",
        &["a = 1", "for _ in 1..y:", "    a = a * x", "return a"],
    );
    reads_as(
        &int,
        "0 x times i times i j mul add end end",
        &["a = 0", "for i in 1..x:", "    for j in 1..i:", "        a = a + j * i", "return a"],
    );
}

#[test]
fn tapes_and_printers_read_as_statements() {
    reads_as(
        &built_in("bf"),
        ",+++[>>--<<-]>.<",
        &[
            "tape[p] = read()",
            "tape[p] += 3",
            "while tape[p] != 0:",
            "    p += 2",
            "    tape[p] -= 2",
            "    p -= 2",
            "    tape[p] -= 1",
            "p += 1",
            "print(tape[p])",
            "p -= 1",
        ],
    );
    reads_as(&built_in("01le"), "1L10E1", &["print(1)", "while True:", "    print(1)", "    print(0)"]);
}

#[test]
fn names_stay_close_to_the_columns() {
    let program = Program::parse(&built_in("int"), "x y add z mul w sub").unwrap();
    let columns = strings(&["Größe (m)", "in", "in"]);
    assert_eq!(program.readable(&columns), "(Größe_m + in) * in_2 - w");
    assert!(program.emit(Language::Python, &columns).starts_with("def f(Grosse_m, in_, in_2, w):"));
    assert!(program.emit(Language::Rust, &columns).starts_with("pub fn f(grosse_m: i64, in_: i64, in_2"));
}

#[test]
fn emitted_code_has_no_more_than_it_needs() {
    let emit =
        |machine, text, language| Program::parse(&built_in(machine), text).unwrap().emit(language, &[]);
    assert_eq!(emit("bits32", "x dup 1 sub and", Language::Python), "def f(x):\n    return x & (x - 1)\n");
    assert_eq!(
        emit("bits32", "x x mul 1 add 3 shr", Language::Python),
        "def f(x):\n    return ((x * x + 1) & 0xFFFFFFFF) >> 3\n"
    );
    assert_eq!(
        emit("int", "x 7 mod 3 eq", Language::Rust),
        "pub fn f(x: i64) -> i64 {\n    i64::from(x.rem_euclid(7) == 3)\n}\n"
    );
    assert_eq!(
        emit("int", "x x mul 49 eq", Language::C),
        "#include <stdint.h>\n\nint64_t f(int64_t x) {\n    return x * x == 49;\n}\n"
    );
}

#[test]
fn int_runs_alike() {
    let long = format!("x{}", " 1 add 1 xor".repeat(300));
    let edges = ["1 30 times i mul end", "-9223372036854775808 x 0 mul 1 sub mod", "1 100 shl x add", &long];
    runs_alike(&built_in("int"), &edges);
}

#[test]
fn seq_runs_alike() {
    let source = format!("{}bits = 'a -- bits(a)'", Machine::built_in_source("seq").unwrap());
    let edges = [
        "x 0 mul 66 add 33 binomial",
        "x 0 mul 4294967295 add 2 binomial",
        "x 0 mul 1 sub 9223372036854775807 pow",
        "x 0 mul 3 add 39 pow",
        "x 0 mul 1 sub -9223372036854775808 gcd -9223372036854775808 x 0 mul 1 sub gcd add",
        "x 0 mul 9223372036854775807 add sqrt",
        "x 0 mul -9223372036854775808 add bits",
        "x 0 mul 50 times i sigma add i totient add i divisors add end",
        "x 0 mul 40 times i prime add i is_prime add end",
        "0 5 times i 2 sub ago xor end",
    ];
    runs_alike(&Machine::parse("seq", &source).unwrap(), &edges);
}

#[test]
fn bits32_runs_alike() {
    runs_alike(&built_in("bits32"), &["x 0 lt", "x x eq", "x y y sub div", "x y lt not"]);
}

#[test]
fn bits64_runs_alike() {
    runs_alike(&built_in("bits64"), &["x y lt 40 shl", "x 1 2 select neg", "0xFFFFFFFF x y lt add"]);
}

#[test]
fn bf_runs_alike() {
    runs_alike(&built_in("bf"), &["", "+[.+]", ",[.,]", &format!("{}.", "+".repeat(700))]);
}

#[test]
fn zero_one_loop_end_runs_alike() {
    runs_alike(&built_in("01le"), &["L10E", "1E0", "E", "1LE"]);
}

#[test]
fn custom_machines_that_return_run_alike() {
    runs_alike(&custom("i64", false), &["9223372036854775807 times i stop drop end 0"]);
    runs_alike(&custom("u8", false), &["0 255 times i xor 3 mul end", "0 x 255 or times i add end"]);
}

#[test]
fn a_custom_machine_that_prints_runs_alike() {
    runs_alike(
        &custom("u16", true),
        &[
            "x 65535 or dup mul",
            "left load",
            "x not 3 eq",
            "x y both not",
            "x 65535 xor y lt",
            "65535 x sub 0 eq",
            "x neg 1 sub y eq",
        ],
    );
}

/// A program, its column names, and arguments with the output that they must give.
struct Subject {
    program: Program,
    columns: Vec<String>,
    runs: Vec<Run>,
}

struct Run {
    arguments: Vec<BigInt>,
    output: Vec<BigInt>,
    /// Whether it needs more than 64 bits, which only Python has.
    is_big: bool,
}

fn runs_alike(machine: &Machine, edge_cases: &[&str]) {
    let rng = &mut Rng::with_seed(machine.word().bits().into());
    let mut texts = strings(edge_cases);
    texts.extend((0..PROGRAMS).map(|_| random_program(machine, rng)));
    let subjects: Vec<_> =
        texts.iter().map(|text| subject(Program::parse(machine, text).unwrap(), rng)).collect();
    assert!(subjects.iter().filter(|subject| !subject.runs.is_empty()).count() > PROGRAMS / 3);
    for language in [Language::Python, Language::Rust, Language::C] {
        let applies = |run: &&Run| language == Language::Python || !run.is_big;
        let (mut definitions, mut calls) = (String::new(), String::new());
        for (number, subject) in subjects.iter().enumerate() {
            let code = subject.program.emit(language, &subject.columns);
            definitions += &in_namespace(language, number, &code);
            calls.extend(subject.runs.iter().filter(applies).map(|run| call(language, machine, number, run)));
        }
        let printed = execute(language, machine.word(), &definitions, &calls);
        let mut lines = printed.lines();
        for Subject { program, columns, runs } in &subjects {
            for Run { arguments, output, .. } in runs.iter().filter(applies) {
                let expected: String = output.iter().map(|value| format!("{value} ")).collect();
                let code = || program.emit(language, columns);
                assert_eq!(lines.next(), Some(&*expected), "`{program}` on {arguments:?}:\n{}", code());
            }
        }
    }
}

fn subject(program: Program, rng: &mut Rng) -> Subject {
    let pool: Vec<_> = COLUMNS.split('|').collect();
    let columns: Vec<_> = (0..rng.usize(..5)).map(|_| rng.choice(&pool).unwrap().to_string()).collect();
    assert!(!program.readable(&columns).ends_with('\n'));
    let word = program.machine().word();
    let options = RunOptions { backend: Backend::Interpreter, max_steps: 2000, ..RunOptions::default() };
    let runs = (0..6).filter_map(|_| {
        let inputs = columns.len().max(program.inputs());
        let arguments: Vec<_> = (0..inputs).map(|_| random_value(word, rng)).collect();
        let mut outcome = program.run(&arguments, &options).unwrap();
        let is_big = outcome.status == Status::Fault && word.is_signed();
        if is_big {
            outcome = program.run_big(&arguments, &options).unwrap();
        }
        let is_known = outcome.status == Status::Halted || outcome.output.len() >= MAX_OUTPUT;
        outcome.output.truncate(MAX_OUTPUT);
        // Python refuses to print much longer numbers.
        let is_printable = outcome.output.iter().all(|value| value.bits() < 10_000);
        (is_known && is_printable).then_some(Run { arguments, output: outcome.output, is_big })
    });
    Subject { runs: runs.collect(), program, columns }
}

fn random_value(word: Word, rng: &mut Rng) -> BigInt {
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

fn random_program(machine: &Machine, rng: &mut Rng) -> String {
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

/// Lets the code share a file with others, as `f0`, `f1` and so on.
fn in_namespace(language: Language, number: usize, code: &str) -> String {
    match language {
        Language::Python => {
            let body: String = code.lines().map(|line| format!("    {line}\n")).collect();
            format!("def define():\n{body}    return f\nf{number} = define()\n")
        }
        Language::Rust => {
            // Some programs never halt and are not called. Their helpers must be used all the same.
            let code = code.replace("pub fn f(", "#[allow(dead_code)]\npub fn f(");
            format!("mod m{number} {{\n{code}}}\n#[allow(unused_imports)]\nuse m{number}::f as f{number};\n")
        }
        Language::C => {
            let helpers =
                code.lines().filter_map(|line| line.strip_prefix("static ")?.split([' ', '(']).nth(1));
            helpers.chain(["f"]).fold(code.to_owned(), |code, name| {
                format!("#define {name} {name}{number}\n{code}#undef {name}\n")
            })
        }
    }
}

/// A statement that prints the output of one run on a line.
fn call(language: Language, machine: &Machine, number: usize, run: &Run) -> String {
    let spell =
        |value| if language == Language::C { format!("(word){value}ull") } else { format!("{value}") };
    let mut arguments: Vec<_> = run.arguments.iter().map(spell).collect();
    if machine.prints() && language != Language::Python {
        arguments.push("show".into());
    }
    let call = format!("f{number}({})", arguments.join(", "));
    match (language, machine.prints()) {
        (Language::Python, true) => format!("show(islice({call}, {MAX_OUTPUT}))\n"),
        (Language::Python, false) => format!("show([{call}])\n"),
        (_, true) => format!("{call}; end_line();\n"),
        (_, false) => format!("show({call}); end_line();\n"),
    }
}

/// Builds and runs a whole file, and returns what it prints.
fn execute(language: Language, word: Word, definitions: &str, calls: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let write = |name, source: String| std::fs::write(folder.join(name), source).unwrap();
    match language {
        Language::Python => {
            let show = "def show(values): print(''.join(f'{value} ' for value in values))";
            write("all.py", format!("{definitions}from itertools import islice\n{show}\n{calls}"));
            return run(folder, "python3", "-W error all.py");
        }
        Language::Rust => {
            let main = format!(
                "use std::sync::atomic::{{AtomicUsize, Ordering::Relaxed}};
                static SHOWN: AtomicUsize = AtomicUsize::new(0);
                fn show(value: {word}) -> bool {{
                    print!(\"{{value}} \");
                    SHOWN.fetch_add(1, Relaxed) + 1 < {MAX_OUTPUT}
                }}
                fn end_line() {{ println!(); SHOWN.store(0, Relaxed); }}
                fn main() {{\n{calls}}}"
            );
            write("all.rs", format!("{definitions}{main}"));
            run(folder, "rustc", "--edition 2021 -D warnings -o all all.rs");
        }
        Language::C => {
            let (sign, format) = if word.is_signed() { ("", "%jd") } else { ("u", "%ju") };
            let main = format!(
                "#include <stdbool.h>\n#include <stdio.h>
                typedef {sign}int{}_t word;
                static int shown;
                static bool show(word value) {{
                    printf(\"{format} \", ({sign}intmax_t)value);
                    return ++shown < {MAX_OUTPUT};
                }}
                static void end_line(void) {{ puts(\"\"); shown = 0; }}
                int main(void) {{\n{calls}}}\n",
                word.bits()
            );
            write("all.c", format!("{definitions}{main}"));
            // The sanitizer hides some warnings, so it has a build of its own.
            run(folder, "cc", "-std=c11 -pedantic -Wall -Wextra -Werror -S all.c");
            run(
                folder,
                "cc",
                "-std=c11 -fsanitize=undefined -fsanitize-undefined-trap-on-error -o all all.c",
            );
        }
    }
    run(folder, folder.join("all"), "")
}

fn run(folder: &Path, program: impl AsRef<Path>, arguments: &str) -> String {
    let mut command = Command::new(program.as_ref());
    let output = command.args(arguments.split_whitespace()).current_dir(folder).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {}\n{errors}", output.status);
    String::from_utf8(output.stdout).unwrap()
}
