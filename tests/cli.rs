//! The `levin` command, as a user meets it.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

struct Finished {
    code: i32,
    stdout: Vec<u8>,
    stderr: String,
}

impl Finished {
    fn text(&self) -> &str {
        std::str::from_utf8(&self.stdout).unwrap()
    }

    fn json(&self) -> Value {
        serde_json::from_slice(&self.stdout).unwrap_or_else(|_| panic!("{}{}", self.text(), self.stderr))
    }
}

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_levin"));
    command
        .args(arguments)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn with_input(arguments: &[&str], input: &str) -> Finished {
    let mut child = command(arguments).spawn().unwrap();
    // A command that refuses its arguments does not wait for its input.
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    Finished {
        code: output.status.code().unwrap(),
        stdout: output.stdout,
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// Runs a command line that has no argument with a space in it.
fn levin(line: &str) -> Finished {
    with_input(&line.split(' ').collect::<Vec<_>>(), "")
}

const NOISE: &str = "3,7919\n4,104729\n5,1223\n6,90001\n7,55\n";

#[test]
fn the_readme_shows_what_its_search_prints() {
    let (readme, shown) = (include_str!("../README.md"), levin("solve examples/digit_sum.csv"));
    assert_eq!(shown.code, 0);
    assert!(readme.contains("cargo run --release -- solve examples/digit_sum.csv"));
    let timeless = shown.text().split(" after ").next().unwrap();
    assert!(readme.contains(timeless), "{timeless}");
}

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
fn run_reports_status_output_and_steps() {
    let run = |flags: &str| {
        let arguments: Vec<_> = ["run", "--json", "--program", "1 x times i mul end"]
            .into_iter()
            .chain(flags.split(' '))
            .collect();
        let finished = with_input(&arguments, "");
        (finished.code, finished.json())
    };
    assert_eq!(
        run("--args 5"),
        (0, json!({"status": "halted", "output": [120], "steps": 18, "fallback": null}))
    );
    assert_eq!(
        run("--args 5 --max-steps 17 --backend both"),
        (1, json!({"status": "out_of_steps", "output": [], "steps": 17, "fallback": null}))
    );
    assert_eq!(
        run("--args 21"),
        (1, json!({"status": "fault", "output": [], "steps": 65, "fallback": null}))
    );
    assert_eq!(run("--args 21 --big").1["output"][0].to_string(), "51090942171709440000");
    assert_eq!(
        with_input(&["run", "-", "--args", "-12,18"], "x y while swap over mod end drop\n").text(),
        "6\n"
    );
}

#[test]
fn brainfuck_reads_and_writes_bytes() {
    assert_eq!(
        with_input(&["run", "--machine", "bf", "--program", ",[+.,] shift, then -."], "HAL").stdout,
        b"IBM\xFF"
    );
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
fn bench_writes_json_and_a_chart() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chart.svg");
    let results =
        with_input(&["bench", "--scale", "-17", "--json", "--svg", path.to_str().unwrap()], "").json();
    let rows = ["phases", "long_runs"].map(|group| results[group].as_array().unwrap().clone()).concat();
    assert!(
        rows.iter().all(|row| row["ratio"].as_f64().unwrap() > 0.0 && row["work"].as_u64().unwrap() > 0),
        "{results}"
    );
    let chart = std::fs::read_to_string(path).unwrap();
    assert!(rows.iter().all(|row| chart.contains(row["name"].as_str().unwrap())));
}

#[test]
fn probabilities_are_exact_or_bounded() {
    let exact = levin("probability 1010 --machine 01le --json --explain").json();
    assert_eq!((&exact["exact"], exact["lower"].as_f64()), (&json!("9/512"), Some(9.0 / 512.0)));
    assert_eq!(
        (&exact["ends_here"]["exact"], exact["programs"].as_array().unwrap().len()),
        (&json!("1/12"), 9)
    );
    assert_eq!(levin("probability 0 --given 101 --machine 01le --json").json()["exact"], "1/2");
    let bounded = levin("probability 01 --max-phase 15 --json").json();
    assert!(bounded["exact"].is_null() && bounded["lower"].as_f64() < bounded["upper"].as_f64());
    // No float could hold this one.
    let tiny = levin(&format!("probability {}1 --machine 01le --json", "0".repeat(600))).json();
    assert!(
        tiny["lower"].to_string().ends_with("e-360") && tiny["log2_lower"].as_f64().unwrap() < -1190.0,
        "{tiny}"
    );
}

#[test]
fn predictions_are_listed_best_first() {
    let squares = levin("predict -1 -4 -9, -16, -25, -36, ... --next 2 --json");
    assert_eq!((squares.code, &squares.json()["predictions"][0]["terms"]), (0, &json!([-49, -64])));
    let b_file = with_input(&["predict", "--file", "-"], "# primes\n1 2\n2 3\n3 5\n4 7\n5 11\n6 13\n7 17\n");
    assert!(b_file.text().starts_with("19, 23, 29, 31, 37\n") && b_file.text().contains("a(n) = prime(n)"));
    let noise = levin("predict 7919 104729 1223 90001 55 --max-phase 15");
    assert!(noise.code == 1 && noise.text().starts_with("No pattern was found"), "{}", noise.text());
    assert_eq!(levin("predict 0110110 --machine 01le --json").json()["predictions"][0]["terms"], json!([1]));
}

#[test]
fn complexity_takes_one_string_or_a_file_of_them() {
    let one = levin("complexity 01010101 --prefix --json").json();
    assert_eq!((&one["program"], &one["proved"]), (&json!("+[-.+.]"), &json!(true)));
    let arguments = ["complexity", "--file", "-", "--max-phase", "15", "--json"];
    let many = with_input(&arguments, "\u{feff}12\r\n\r\n# text\r\n72,105\r\n").json();
    assert_eq!(
        (&many["results"][0]["program"], &many["results"][1]["proved"]),
        (&json!("+.+."), &json!(false))
    );
    assert!(with_input(&arguments, "12\n1x\n").stderr.contains("standard input, line 2: `1x`"));
}

#[test]
fn samples_come_one_a_line() {
    let drawn = levin("sample --count 50 --seed 7 --max-steps 100 --json");
    let lines: Vec<Value> = drawn.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        lines.len() == 50
            && lines.iter().all(|line| line["program"].is_string() && line["output"].is_array())
    );
    assert_ne!(drawn.stdout, levin("sample --count 50 --seed 8 --max-steps 100 --json").stdout);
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
fn a_learned_prior_is_a_file_that_other_commands_take() {
    let folder = tempfile::tempdir().unwrap();
    let prior = folder.path().join("learned.toml").display().to_string();
    let learned =
        levin(&format!("learn examples/gcd.csv examples/factorial.csv --json --out {prior}")).json();
    assert_eq!(
        (&learned["solved"], &learned["tasks"][1]["program"]),
        (&json!(2), &json!("1 x times i mul end"))
    );
    assert_eq!(levin(&format!("solve examples/digit_sum.csv --prior {prior}")).code, 0);
    assert!(levin(&format!("sample --prior {prior}")).stderr.contains("made for the machine `int`"));
    let overwriting = levin("learn examples/gcd.csv --out examples/gcd.csv");
    assert!(overwriting.code == 2 && overwriting.stderr.contains("replaces another prior"));
}

#[test]
fn mined_programs_come_one_a_line() {
    let mined = levin("mine examples/sequences.txt --json --emit python");
    let lines: Vec<Value> = mined.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        (mined.code, lines.len(), &lines[0]["id"], &lines[0]["exact"]),
        (0, 5, &json!("pentagonal"), &json!(true))
    );
    assert!(
        lines
            .iter()
            .all(|line| line["offset"].is_i64() && line["code"].as_str().unwrap().contains("def f(n)"))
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
