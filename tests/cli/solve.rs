//! `solve`, and bad input.

use std::io::Write;
use std::process::Command;

use serde_json::{Value, json};

use crate::{NOISE, command, levin, with_input};

#[test]
fn json_has_the_documented_fields() {
    let answer = levin("solve examples/factorial.csv --json --emit python").json();
    assert_eq!((&answer["status"], &answer["program"]), (&json!("found"), &json!("1 x times i mul end")));
    assert_eq!(
        (&answer["length"], &answer["steps"], &answer["inputs"]),
        (&json!(6), &json!(93), &json!(["n"]))
    );
    for field in ["bits", "kt", "phase", "seconds", "support", "explained_bits", "candidates"] {
        assert!(answer[field].is_number(), "{field}");
    }
    assert!(answer["code"].as_str().unwrap().starts_with("def f(n)"));
}

#[test]
fn emitted_code_is_all_of_the_output() {
    let emitted = levin("solve examples/gcd.csv --emit c");
    assert!(emitted.text().starts_with("#include") && !emitted.text().contains("bits"), "{}", emitted.text());
    assert!(emitted.stderr.contains("support"));
}

#[test]
fn outputs_and_texts_default_to_brainfuck() {
    assert_eq!(levin("solve --output 1,2,4 --json").json()["program"], "+.+.++.");
    assert_eq!(levin("solve --text U --json").json()["length"], 11);
    assert_eq!(levin("solve --machine 01le --output 1,0,1,0,1,0 --prefix --json").json()["program"], "L10L");
}

#[test]
fn the_instruction_set_can_be_adjusted() {
    let program = |flags: &str| {
        let arguments: Vec<_> =
            "solve - --json --strict --prior uniform".split(' ').chain(flags.split(' ')).collect();
        with_input(&arguments, "1,60\n2,120\n5,300\n").json()["program"].clone()
    };
    assert_eq!(program("--constants 60"), "x 60 mul");
    assert_eq!(program("--only x,mul --constants 6,10"), "x 6 mul 10 mul");
    assert_eq!(program("--only x,mul,add --constants 30 --without add,mul --max-length 3"), Value::Null);
    assert_eq!(levin("solve --output 255 --without - --max-phase 12 --json").json()["status"], "phase_limit");
}

#[test]
fn a_printed_machine_works_as_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    std::fs::write(&path, format!("{}cube = \"a -- a * a * a\"\n", levin("machines int").text())).unwrap();
    let solved = with_input(
        &["solve", "-", "--json", "--strict", "--machine", path.to_str().unwrap()],
        "2,512\n3,19683\n4,262144\n",
    );
    assert_eq!(solved.json()["program"], "x cube cube");
    assert_eq!(levin("machines --json").json()["machines"].as_array().unwrap().len(), 6);
}

#[test]
fn finding_nothing_says_how_far_it_got() {
    let short = with_input(&["solve", "-", "--max-phase", "12"], NOISE);
    assert_eq!(short.code, 1);
    assert!(
        short.text().contains("finished phase 2^12") && short.text().contains("--max-phase"),
        "{}",
        short.text()
    );
    assert_eq!(
        with_input(&["solve", "-", "--time", "0.05", "--strict", "--json"], NOISE).json()["status"],
        "time_limit"
    );
}

#[cfg(unix)]
#[test]
fn an_interrupt_still_reports() {
    let mut child = command(&["solve", "-", "--json", "--strict"]).spawn().unwrap();
    // More than a pipe holds, so that the command is past setting its handler when this returns.
    child.stdin.take().unwrap().write_all(NOISE.repeat(10_000).as_bytes()).unwrap();
    assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["status"], "interrupted");
}

#[test]
fn bad_input_names_its_place_and_cause() {
    let cases = [
        ("solve -", "x,out\n1,2\n3\n", "standard input, line 3: "),
        ("solve -", "x,out\n1,2\n3,four\n", "standard input, line 3: "),
        (
            "solve -",
            "x,out\n1,2\n2,3\n1,5\n",
            "standard input, line 4: the input 1 gives 5 here, but 2 on line 2",
        ),
        (
            "solve - --machine bits32",
            "1,2\n2,4294967296\n",
            "standard input, line 2: 4294967296 does not fit",
        ),
        ("solve - --machine 01le", "1,0\n2,1\n", "`01le` can read 0"),
        ("solve - --without plus", "1,2\n", "`plus` is not an instruction of `int`"),
        ("solve --output 1,2 --machine int", "", "`int` cannot print"),
        ("solve --output 256", "", "256 does not fit"),
        ("solve --text 01 --machine 01le", "", "48 cannot be printed"),
        ("solve --output 1,2 --only +,>", "", "1 cannot be printed"),
        ("solve missing.csv", "", "missing.csv: "),
        ("solve - --machine float", "", "there is no machine `float`"),
        (
            "solve examples/gcd.csv --machine -",
            "format = 1\nword = 'i64'\n[instructions]\nf = 'a -- b'",
            "standard input, line 4: instruction `f`",
        ),
        (
            "run - --machine bf",
            "+\n[>[-]",
            "standard input, line 2: `[` (instruction 2): this loop is never closed",
        ),
        ("run -", "x 1 add", "needs 1 argument"),
    ];
    for (line, input, message) in cases {
        let refused = with_input(&line.split(' ').collect::<Vec<_>>(), input);
        assert!(
            refused.code == 2 && refused.stdout.is_empty() && refused.stderr.contains(message),
            "{line}: {}",
            refused.stderr
        );
    }
}

#[test]
fn conditions_give_the_outputs_of_every_row() {
    let arguments = ["solve", "-", "--json", "--check", "out > n && out % 4 == 0 && out - n <= 4"];
    assert_eq!(with_input(&arguments, "n\n5\n12\n2\n99\n5\n").json()["outputs"], json!([8, 16, 4, 100, 8]));
    let arguments = ["solve", "-", "--target", "y", "--minimize", "abs(out - y)", "--max-phase", "16"];
    let fitted = with_input(&arguments, "x,y\n1,1\n2,4\n3,9\n4,17\n5,25\n");
    assert!(
        fitted.code == 0 && fitted.text().starts_with("score ") && fitted.text().contains("score    1\n"),
        "{}",
        fitted.text()
    );
}

#[test]
fn no_target_is_computed_from_another() {
    let table = "key,note,dx,dy\n69,0,1,0\n87,0,-1,0\n78,0,0,1\n83,0,0,-1\n";
    let both = with_input(
        &["solve", "-", "--target", "dx", "--target", "dy", "--inputs", "key", "--whole-domain", "--json"],
        table,
    )
    .json();
    for (result, target) in both["results"].as_array().unwrap().iter().zip(["dx", "dy"]) {
        assert_eq!(
            (&result["status"], &result["target"], &result["inputs"]),
            (&json!("found"), &json!(target), &json!(["key"]))
        );
    }
    assert!(
        with_input(&["solve", "-", "--target", "dx", "--inputs", "key,dx"], table)
            .stderr
            .contains("`dx` is a target")
    );
    assert!(with_input(&["solve", "-", "--target", "dz"], table).stderr.contains("there is no column `dz`"));
    let arguments = ["solve", "-", "--target", "want", "--check", "(out != 0) == want", "--json"];
    let truthy = with_input(&arguments, "n,want\n3,0\n4,1\n5,1\n6,0\n9,0\n10,1\n14,1\n21,0\n8,?\n").json();
    assert_eq!((&truthy["program"], &truthy["outputs"][8]), (&json!("x 3 mod"), &json!(2)));
}

#[test]
fn open_rows_near_misses_and_held_back_rows_are_told() {
    let squares = "x,y\n2,4\n3,9\n4,16\n5,25\n6,36\n7,49\n8,64\n";
    assert!(with_input(&["solve", "-"], &format!("{squares}9,?\n")).text().contains("line 9   ? is 81"));
    let typo = with_input(&["solve", "-", "--max-phase", "10", "--json"], &format!("{squares}9,18\n"));
    let near = &typo.json()["near_miss"];
    assert_eq!(
        (typo.code, &near["program"], &near["lines"], &near["expected"]),
        (1, &json!("x x mul"), &json!([9]), &json!([81]))
    );
    let tested =
        with_input(&["solve", "examples/gcd.csv", "--test", "-", "--json"], "b,a,gcd\n21,14,7\n9,4,2\n")
            .json();
    assert_eq!(tested["test"], json!({ "rows": 2, "right": 1, "lines": [3], "expected": [1] }));
    assert!(levin("solve examples/months.csv --max-phase 12").text().contains("--whole-domain"));
}

#[test]
fn a_few_examples_need_no_file() {
    let typed = levin("solve --examples -3=9 4=16 -7=49 10=100 12=? --json").json();
    assert_eq!((&typed["program"], &typed["outputs"][4]), (&json!("x x mul"), &json!(144)));
    let quoted = with_input(&["solve", "--examples", "-12,18 -> 6  7,5 -> 12  40,2 -> 42", "--json"], "");
    assert_eq!(quoted.json()["readable"], "x + y");
    assert!(levin("solve --examples 1=2 1=3").stderr.contains("the input 1 gives 3 here"));
}

#[test]
fn typed_examples_keep_their_outputs_under_a_condition() {
    let ignored = levin("solve --examples 2=4 3=9 --check out>0");
    assert!(ignored.code == 2 && ignored.stderr.contains("ignores them"), "{}", ignored.stderr);
    let open = levin("solve --examples 4=? 6=? 10=? --check out==x*x --json").json();
    assert_eq!(open["outputs"], json!([16, 36, 100]));
}

#[test]
fn doubtful_arguments_are_refused_and_a_column_of_labels_is_named() {
    assert!(levin("solve --output 1,000").stderr.contains("thousands"));
    assert!(levin("learn examples/gcd.csv --out same --checkpoint ./same").stderr.contains("the same file"));
    let labelled = with_input(&["solve", "-"], "n,flag,y,note\n1,yes,1,a\n2,no,4,b\n7,no,49,c");
    assert!(labelled.code == 0 && labelled.stderr.contains("`flag`") && !labelled.stderr.contains("`note`"));
}
