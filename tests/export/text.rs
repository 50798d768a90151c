//! What the readable form and emitted code look like.

use levin_jit::{Language, Machine, Program};

use crate::machines::{built_in, custom};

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
    let columns = ["Größe (m)", "in", "in"].map(String::from);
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
