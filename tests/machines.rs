//! Machine files and programs: wrong ones are refused with their place and cause, and a user's own works.

pub mod common;

use common::model::OPERATORS;
use common::{BACKENDS, options, random};
use fastrand::Rng;
use levin_jit::{Backend, BigInt, Error, Machine, Prior, Program, Result, Status};

const FILE: &str = "mine.toml";

#[track_caller]
fn assert_refused<T>(result: Result<T>, file: Option<&str>, line: Option<usize>, part: &str) {
    let Err(Error::Input { place, cause }) = result else { panic!("accepted, but expected: {part}") };
    assert!(cause.contains(part), "`{cause}` lacks `{part}`");
    assert_eq!((place.file.as_deref(), place.line), (file, line), "{cause}");
}

/// A machine whose fifth line is `instruction`.
fn with_instruction(word: &str, instruction: &str) -> Result<Machine> {
    Machine::parse(
        FILE,
        &format!("format = 1\nword = '{word}'\n[instructions]\nx = '-- input(0)'\n{instruction}\n"),
    )
}

#[test]
fn a_wrong_setting_is_named() {
    let good = "format = 1\nword = 'u8'\nspelling = 'characters'\ntape = { cells = 4, start = 0 }\n\
                [search]\nc = 1\n[instructions]\na = 'print 1'\n";
    Machine::parse(FILE, good).unwrap();
    let crowd: String = ('\u{100}'..'\u{200}').map(|name| format!("'{name}' = 'print 1'\n")).collect();
    for (old, new, line, cause) in [
        ("format = 1", "", 1, "format"),
        ("format = 1", "\nformat = 2", 2, "format 2"),
        ("format = 1", "format = 2\nnovelty = true", 1, "format 2"),
        ("format = 1", "format = '1'", 1, "string"),
        ("word = 'u8'", "", 1, "word"),
        ("'u8'", "'f32'", 2, "unknown word `f32`"),
        ("'u8'", "u8", 2, "quoted"),
        ("word =", "wrod =", 2, "wrod"),
        ("'characters'", "'runes'", 3, "runes"),
        ("cells = 4", "cells = 0", 4, "cells"),
        ("cells = 4", "cells = -4", 4, "-4"),
        ("cells = 4", "cells = 99999999999", 4, "cells"),
        ("start = 0", "start = 4", 4, "`start` is less than `cells`"),
        (", start = 0", "", 4, "start"),
        ("c = 1", "c = 0", 6, "nonzero"),
        ("c = 1", "speed = 1", 6, "speed"),
        ("a = 'print 1'", "", 7, "1 to 255 instructions"),
        ("a = 'print 1'", &crowd, 7, "1 to 255 instructions"),
        ("a = ", "ab = ", 8, "one character"),
        ("print 1", "move 256", 8, "-255 to 255"),
        ("print 1", "cell 1", 8, "expected `=`"),
    ] {
        assert_refused(Machine::parse(FILE, &good.replace(old, new)), Some(FILE), Some(line), cause);
    }
}

#[test]
fn a_wrong_instruction_is_named() {
    let long = format!("f = '-- {}1{}'", "(".repeat(10_000), ")".repeat(10_000));
    for (instruction, cause) in [
        ("x = '-- 1'", "duplicate"),
        ("'' = '-- 1'", "cannot be empty"),
        ("'f g' = '-- 1'", "spaces"),
        ("7 = '-- 8'", "must be `-- 7`"),
        ("f = 7", "a string or a table"),
        ("f = { stak = '--' }", "stak"),
        ("f = { stack = 'a' }", "`--`"),
        ("f = 'a a -- a'", "name of its own"),
        ("f = '1 -- 1'", "name of its own"),
        ("f = 'a+b -- 1'", "name of its own"),
        ("f = 'a -- b'", "unknown name `b`"),
        ("f = 'a -- a +'", "ends too soon"),
        ("f = 'a -- (a'", "expected `)`"),
        ("f = 'a -- a $ a'", "found `$`"),
        ("f = 'a -- a ? a'", "expected `:`"),
        ("f = 'a -- 0 < a < 9'", "do not chain"),
        ("f = 'a -- min(a)'", "expected `,`"),
        ("f = 'a -- abs(abs(a))'", "does not nest"),
        ("f = 'a -- sqrt(a, a)'", "expected `)`"),
        ("f = 'a -- gcd(a)'", "expected `,`"),
        ("f = { steps = '1 2' }", "unexpected `2`"),
        ("f = { steps = 'cell' }", "no `tape`"),
        ("7 = { stack = '-- 7', steps = '1' }", "must be `-- 7`"),
        ("f = '-- 9223372036854775808'", "does not fit"),
        ("f = '-- -9223372036854775809'", "does not fit"),
        ("f = '-- 1 1 1 1 1 1 1 1 1'", "at most 8"),
        (&long, "at most 100 symbols"),
        ("f = 'a + b'", "expected a stack effect"),
        ("f = 'print 1 print 2'", "expected `;`"),
        ("f = '-- cell'", "no `tape`"),
        ("f = 'move 1'", "no `tape`"),
        ("f = { opens = 'until 1' }", "`repeat` or `while`"),
        ("f = { opens = 'repeat 1 2' }", "unexpected `2`"),
        ("f = { opens = 'while read' }", "cannot `read`"),
        ("f = { stack = 'a --', opens = 'while a' }", "leaves the stack as it is"),
        ("f = { closes = true, halts = true }", "exclude each other"),
        ("f = { in_loop = { in_loop = '--' } }", "does not nest"),
    ] {
        assert_refused(with_instruction("i64", instruction), Some(FILE), Some(5), cause);
    }
    assert_refused(with_instruction("u8", "f = '-- 256'"), Some(FILE), Some(5), "(0 to 255)");
    assert_refused(with_instruction("u8", "f = 'a -- abs(a)'"), Some(FILE), Some(5), "signed word");
    assert_refused(with_instruction("u64", "f = 'a -- sqrt(a)'"), Some(FILE), Some(5), "signed word");
}

#[test]
fn a_wrong_program_is_named() {
    let (deep, nested) = ("1 ".repeat(33), "1 times ".repeat(9));
    for (machine, text, line, cause) in [
        ("int", "x\nfrob", 2, "`frob` is not an instruction of `int`"),
        ("int", "x\n\nadd", 3, "`add` (instruction 2): it takes 2 from a stack of 1"),
        ("int", "1.5", 1, "`1.5` is not an instruction"),
        ("int", "9223372036854775808", 1, "does not fit"),
        ("bits32", "-1", 1, "(0 to 4294967295)"),
        ("int", &deep, 1, "at most 32 values"),
        ("int", &nested, 1, "at most 8 deep"),
        ("int", "x times\nj drop end 1", 2, "index of a counted loop"),
        ("int", "x end", 1, "no loop to close"),
        ("int", "x times 1\nend", 2, "starts with 0 on the stack and ends with 1"),
        ("int", "x\nwhile\nwhile end", 2, "never closed"),
        ("int", "x\ny\n", 2, "ends with 2 values"),
        ("int", "", 1, "ends with 0 values"),
        ("bf", "é+\n[[-]", 2, "`[` (instruction 2): this loop is never closed"),
        ("bf", "+\r\n]", 2, "no loop to close"),
        ("01le", "01\n2", 2, "`2` is not an instruction"),
    ] {
        assert_refused(Program::parse(&Machine::built_in(machine).unwrap(), text), None, Some(line), cause);
    }
}

#[test]
fn wrong_names_and_arguments_are_named() {
    let machine = |name| Machine::built_in(name).unwrap();
    assert_refused(Machine::built_in("z80"), None, None, "int, ");
    assert_refused(machine("int").without(&["frob"]), None, None, "`frob`");
    assert_refused(machine("bf").with_constants(&[3.into()]), None, None, "no literals");
    assert_refused(machine("bits32").with_constants(&[(-1).into()]), None, None, "does not fit");
    let (program, options) = (common::program("bits32", "y"), options(Backend::Interpreter, 10));
    assert_refused(program.run(&[1.into()], &options), None, None, "needs 2");
    assert_refused(program.run(&[1.into(), (-1).into()], &options), None, None, "does not fit");
    assert_refused(program.run_big(&[1.into(), 1.into()], &options), None, None, "i64");
}

#[test]
fn a_program_may_have_comments() {
    let read = |machine: &Machine, text| Program::parse(machine, text).unwrap().to_string();
    let built_in = |name| Machine::built_in(name).unwrap();
    assert_eq!(read(&built_in("int"), "# The square\rx x #twice\r\nmul # 1 add"), "x x mul");
    assert_eq!(read(&built_in("01le"), "10 # 11\nE"), "10E");
    assert_eq!(read(&built_in("bf"), "+ # ++"), "+++");
    let own = Machine::parse("m", "format = 1\nword = 'i64'\n[instructions]\n'#' = 'a -- -a'").unwrap();
    assert_eq!(read(&own, "5 # #"), "5 # #");
}

#[test]
fn a_prior_has_one_row_for_a_context() {
    let text =
        "format = 1\ninstructions = ['x']\n[contexts]\n'*' = [1]\n'after 01 0 x' = [2]\n'after 1 0 x' = [3]";
    assert_refused(Prior::parse("p", text), Some("p"), Some(6), "has two rows");
}

#[test]
fn the_lowest_integer_can_be_written() {
    let machine = with_instruction("i64", "lowest = '-- -9223372036854775808'").unwrap();
    let outcome = Program::parse(&machine, "lowest").unwrap().run(&[], &options(Backend::Interpreter, 1));
    assert_eq!(outcome.unwrap().output, [BigInt::from(i64::MIN)]);
}

/// Each field is as long as it may be, and each division needs a guard of its own.
#[test]
fn the_largest_instructions_fit_the_registers() {
    let field = |first: u32| {
        let quotients: String =
            (first..first + 43).map(|n| format!(" / {}", ["a", "b"][n as usize % 2])).collect();
        format!("a ? abs({first}{quotients}) : b")
    };
    let instruction = format!(
        "f = {{ stack = 'a b -- {}', do = 'print {}', opens = 'repeat {}', steps = '{}' }}\nend = {{ closes = true }}",
        field(100),
        field(201),
        field(302),
        field(3)
    );
    let machine = with_instruction("i64", &instruction).unwrap();

    let program = Program::parse(&machine, "x 1 f end 1 f end 1 f end").unwrap();
    let [interpreted, compiled] =
        BACKENDS.map(|backend| program.run(&[1.into()], &options(backend, 1000)).unwrap());
    assert_eq!(interpreted.output, [201, 0, 1, 1].map(BigInt::from));
    assert_eq!(interpreted, compiled);
}

/// Deletes, repeats or replaces a few characters.
fn mutated(rng: &mut Rng, text: &str) -> String {
    let pieces =
        ["", "\n", " ", "\"", "--", "(", ")", "{", "}", "[", "=", ",", "?", "é", "\0", "0", "a", "i"];
    let words = ["cell", "read", "abs", "99999999999999999999", ", halts = true"];
    let mut characters: Vec<char> = text.chars().collect();
    for _ in 0..rng.u8(1..3) {
        let start = rng.usize(..=characters.len());
        let end = characters.len().min(start + rng.usize(..4));
        let new = match rng.u8(..5) {
            0 => String::from_iter(&characters[start..end]).repeat(2),
            1 => random::pick(rng, &OPERATORS.concat()).into(),
            2 => random::pick(rng, &words).into(),
            _ => random::pick(rng, &pieces).into(),
        };
        characters.splice(start..end, new.chars());
    }
    String::from_iter(characters)
}

#[test]
fn damaged_files_and_programs_work_or_are_refused() {
    let rng = &mut Rng::with_seed(1);
    let (mut refused, mut ran) = (0, 0);
    let mut check_refusal = |error: Error, file: Option<&str>, text: &str| {
        let Error::Input { place, cause } = &error else { panic!("{error}") };
        let in_text = place.line.is_some_and(|line| line <= text.split('\n').count());
        assert!(place.file.as_deref() == file && in_text && !cause.is_empty(), "{error}\n{text}");
        refused += 1;
    };
    for name in Machine::built_in_names() {
        let source = Machine::built_in_source(name).unwrap();
        let intact = Machine::built_in(name).unwrap();
        let programs: Vec<_> = (0..20).map(|_| random::program(rng, &intact, 12).to_string()).collect();
        for _ in 0..3000 {
            let (file, text) = (mutated(rng, source), random::pick(rng, &programs));
            let (machine, text) = match Machine::parse(FILE, &file) {
                Ok(machine) => (machine, text),
                Err(error) => {
                    check_refusal(error, Some(FILE), &file);
                    (intact.clone(), mutated(rng, &text))
                }
            };
            match Program::parse(&machine, &text) {
                Ok(program) => {
                    let arguments = random::arguments(rng, &machine, 8);
                    assert!(
                        program.run(&arguments, &options(Backend::Interpreter, 100)).unwrap().steps <= 100
                    );
                    ran += 1;
                }
                Err(error) => check_refusal(error, None, &text),
            }
        }
    }
    assert!(refused > 1000 && ran > 1000, "{refused} refused, {ran} ran");
}

/// By length from 1: the balanced programs of `data/strict-bf.toml`, and how many of them finish.
/// The figures are from eterevsky/beaver.
const HALTING_COUNTS: [(u64, u64); 10] = [
    (4, 2),
    (17, 7),
    (76, 24),
    (354, 98),
    (1704, 413),
    (8421, 1871),
    (42_508, 8740),
    (218_318, 42_347),
    (1_137_400, 209_880),
    (5_996_938, 1_063_012),
];

/// Visits every balanced program that has `left` characters more than `text`.
fn extend(text: &mut String, open: usize, left: usize, visit: &mut impl FnMut(&str)) {
    if left == 0 {
        return visit(text);
    }
    for (character, change) in [('+', 0), ('-', 0), ('>', 0), ('<', 0), ('[', 1), (']', -1)] {
        if let Some(open) = open.checked_add_signed(change).filter(|&open| open < left) {
            text.push(character);
            extend(text, open, left - 1, visit);
            text.pop();
        }
    }
}

fn check_halting_counts(longest: usize) {
    let machine = Machine::parse("strict-bf", include_str!("data/strict-bf.toml")).unwrap();
    let options = options(Backend::Interpreter, 2000);
    for (length, &expected) in (1..=longest).zip(&HALTING_COUNTS) {
        let (mut total, mut finishing) = (0, 0);
        extend(&mut String::new(), 0, length, &mut |text| {
            let outcome = Program::parse(&machine, text).unwrap().run(&[], &options).unwrap();
            total += 1;
            finishing += u64::from(outcome.status == Status::Halted);
        });
        assert_eq!((total, finishing), expected, "length {length}");
    }
}

#[test]
fn a_dialect_from_a_file_has_its_published_halting_counts() {
    check_halting_counts(8);
}

#[test]
#[ignore = "runs seven million programs"]
fn the_halting_counts_hold_up_to_length_10() {
    check_halting_counts(10);
}

#[test]
fn the_identity_is_what_a_machine_does() {
    let text = "format = 1\nword = 'i64'\ntape = { cells = 4, start = 1 }\n[instructions]\n\
        x = '-- input(0)'\n\
        f = { stack = 'a b -- a > b ? sqrt(a) : -1', do = 'move -1; print cell', steps = 'b' }\n\
        do = { stack = 'n --', opens = 'repeat n', in_loop = { closes = true } }";
    let machine = |text: &str| Machine::parse("m", text).unwrap();
    let identity = machine(text).with_constants(&[7.into()]).unwrap().identity();
    // Stored files hold this text, so it must not change.
    let expected = [
        "word i64\ninputs 1\ntape 4 1\nliterals\nprints",
        "x = pop(0) push(input0)",
        "f = pop(2) move(-1) print(cell) push(select(lt(popped1,popped0),sqrt(popped0),18446744073709551615)) steps(popped1)",
        "do = pop(1) push() repeat(popped0) | pop(0) push() close",
        "7 = pop(0) push(7)",
    ];
    assert_eq!(identity, expected.join("\n"));
    let restyled = format!(
        "# A comment\nabout = 'other'\n{}",
        text.replace("'n --'", "' k  -- '").replace("t n'", "t (k)'")
    );
    assert_eq!(Machine::parse("other", &restyled).unwrap().identity(), machine(text).identity());
}

#[test]
fn a_prior_has_one_text_however_its_contexts_are_spelled() {
    let saved = |turns| {
        let head = "format = 1\ninstructions = ['1', '2']\n[contexts]\n'*' = [1, 1]\n'before 1 0 2' = [1, 2]";
        Prior::parse("p", &format!("{head}\n'before 1 {turns} 1' = [3, 4]")).unwrap().to_string()
    };
    assert_eq!(saved("00"), saved("0"));
}
