//! Input up to each stated limit is used, and input beyond it is refused in a few words.

use std::fmt::Debug;
use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use levin_jit::{
    Collection, Language, Machine, Prior, Program, Result, Table, Terms, files, parse_strings, parse_symbols,
};

#[track_caller]
fn assert_refused(result: Result<impl Debug>, cause: &str) {
    let error = result.map(drop).expect_err(cause).to_string();
    assert!(error.contains(cause) && error.len() < 300, "{error:.400}");
}

fn program(machine: &str, text: &str) -> Result<Program> {
    Program::parse(&Machine::built_in(machine)?, text)
}

#[test]
fn endless_input_is_refused() {
    assert_refused(files::read_from("zeros", io::repeat(0)), "zeros: a file has at most 64 MiB");
    assert_refused(Collection::read_from("zeros", io::repeat(0)), "zeros: a collection has at most 500 MB");
}

#[test]
fn a_small_file_cannot_unpack_without_end() {
    let mut member = GzEncoder::new(Vec::new(), Compression::default());
    io::copy(&mut io::repeat(b'\n').take(1 << 20), &mut member).unwrap();
    member.write_all(b"A1 ,1,2,\n").unwrap();
    assert_refused(Collection::read(member.finish().unwrap().repeat(2000)), "at most 500 MB");
}

#[test]
fn a_large_collection_is_not_copied_to_decode_it() {
    let start = b"A1 ,1,2,\n# Andr\xe9";
    assert_eq!(Collection::read(start.into()).unwrap().count(), 1);
    let large = start.chain(io::repeat(b' ').take(64 << 20));
    assert_refused(
        Collection::read_from("large", large),
        "line 2: a collection of more than 64 MiB must be UTF-8",
    );
}

#[test]
fn tables_have_limits() {
    assert_eq!(Table::parse(&"1,2,3,4\n".repeat(1 << 18)).unwrap().rows.len(), 1 << 18);
    assert_refused(
        Table::parse(&"1,2\n".repeat((1 << 18) + 1)),
        "line 262145: a file has at most 262144 rows",
    );
    assert_eq!(Table::parse(&"1,".repeat(4096)).unwrap().columns.len(), 4096);
    assert_refused(Table::parse(&"1,".repeat(4097)), "line 1: a table has at most 4096 columns");
    assert_refused(
        Table::parse(&("1,".repeat(4096) + "\n").repeat(1025)),
        "line 1025: a table has at most 4194304 cells",
    );
    assert_refused(
        Table::parse(&format!("1,{}", "9".repeat(5_000_000))),
        "line 1: a line of a table has at most 1 MiB",
    );
}

#[test]
fn terms_and_strings_have_limits() {
    assert_eq!(Terms::parse(&"1 ".repeat(1 << 20)).unwrap().values.len(), 1 << 20);
    assert_refused(Terms::parse(&"1 ".repeat((1 << 20) + 1)), "at most 1048576 terms");
    assert_refused(parse_symbols(&"1".repeat((1 << 20) + 1)), "at most 1048576 terms or symbols");
    assert_refused(parse_strings(&("1".repeat(1024) + "\n").repeat(1025)), "line 1025: a file has at most");
    assert_eq!(Terms::parse(&format!("1 2 3{}", "\n]".repeat(250_000))), Terms::parse("1 2 3"));
}

#[test]
fn integers_have_at_most_5000_digits_everywhere() {
    let (long, too_long) = ("9".repeat(5000), "9".repeat(1_000_000));
    let machine = |value: &str| {
        Machine::parse("m", &format!("format = 1\nword = 'i64'\n[instructions]\nf = '-- {value}'"))
    };
    assert_refused(program("int", &long), "999... does not fit");
    assert_refused(program("int", &too_long), "more than 5000 digits");
    assert_refused(machine(&long), "999... does not fit");
    assert_refused(machine(&too_long), "more than 5000 digits");
    assert_refused(Terms::parse(&too_long), "more than 5000 digits");
    assert_refused(Collection::read(format!("A1 ,{too_long},").into()), "more than 5000 digits");
}

#[test]
fn machines_and_priors_have_limits() {
    let comment = "#".repeat((1 << 20) + 1);
    assert_refused(Machine::parse("m", &comment), "m: a file of this kind has at most 1 MiB");
    assert_refused(Prior::parse("p", &comment), "p: a file of this kind has at most 1 MiB");
    let machine =
        |line: String| Machine::parse("m", &format!("format = 1\nword = 'i64'\n[instructions]\n{line}"));
    assert_refused(machine(format!("{} = '-- 1'", "n".repeat(101))), "at most 100 characters");
    let pops: String = (0..100_000).map(|number| format!("a{number} ")).collect();
    assert_refused(machine(format!("f = '{pops} --'")), "at most 8 pops");
}

#[test]
fn programs_have_limits() {
    assert_eq!(program("bf", &"+".repeat(1 << 22)).unwrap().length(), 1 << 22);
    assert_refused(program("bf", &"+".repeat((1 << 22) + 1)), "at most 4194304 instructions");
    assert_refused(program("bf", &"[".repeat(4097)), "nest at most 4096 deep");
}

#[test]
fn the_deepest_program_can_be_written_out() {
    let deepest = program("bf", &format!("+{}-.{}", "[".repeat(4096), "]".repeat(4096))).unwrap();
    let emitted = [Language::Python, Language::Rust, Language::C].map(|language| deepest.emit(language, &[]));
    for text in emitted.iter().chain([&deepest.readable(&[])]) {
        assert_eq!(text.matches("while ").count(), 4096);
    }
}

#[test]
fn a_long_program_can_be_written_out() {
    let long = program("int", &format!("x{}", " dup 7 and add 3 times i xor end".repeat(30_000))).unwrap();
    let code = long.emit(Language::Python, &[]);
    assert_eq!((code.matches("& 7").count(), code.matches("for ").count()), (30_000, 30_000));
}
