//! The commands that weigh, draw and learn from many programs.

use serde_json::{Value, json};

use crate::{levin, with_input};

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
