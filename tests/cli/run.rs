//! `run` and `bench`.

use serde_json::json;

use crate::with_input;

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
    assert_eq!(run("--args 21 --big").1["output"][0], "51090942171709440000");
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
fn integers_that_a_double_would_round_are_strings() {
    let echo =
        |value| with_input(&["run", "--json", "--program", "x", "--args", value], "").json()["output"].take();
    assert_eq!(echo("-9007199254740992"), json!([-9_007_199_254_740_992i64]));
    assert_eq!(echo("-9007199254740993"), json!(["-9007199254740993"]));
    let solved = with_input(&["solve", "-", "--json"], "2,4\n3,9\n5,25\n7,49\n100000001,?\n").json();
    assert_eq!(solved["outputs"][4], "10000000200000001");
    let drawn = with_input(&["sample", "--machine", "bits64", "--count", "500", "--json"], "");
    assert!(drawn.text().contains(r#""output":["184467440737"#) && !drawn.text().contains("[184467440737"));
}
