//! Checkpoint files and shards.

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use crate::{NOISE, command, levin};

fn name(folder: &tempfile::TempDir, file: &str) -> String {
    folder.path().join(file).display().to_string()
}

#[test]
fn a_killed_search_resumes_with_its_work() {
    let folder = tempfile::tempdir().unwrap();
    let (table, file) = (name(&folder, "noise.csv"), name(&folder, "saved"));
    fs::write(&table, NOISE).unwrap();
    let arguments = ["solve", &table, "--strict", "--json", "--checkpoint", &file];
    let mut child = command(&arguments).spawn().unwrap();
    while !fs::read_to_string(&file).is_ok_and(|text| text.contains(r#""phase":23"#)) {
        assert!(child.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(20));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let resumed = levin(&format!("{} --max-phase 21", arguments.join(" "))).json();
    let unbroken = levin(&format!("solve {table} --strict --json --max-phase 21")).json();
    assert_eq!((&resumed["status"], &resumed["phase"]), (&unbroken["status"], &unbroken["phase"]));
    assert!(fs::read_to_string(&file).unwrap().contains(r#""phase":23"#));
}

#[test]
fn a_file_that_is_not_this_search_is_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let file = name(&folder, "saved");
    assert_eq!(levin(&format!("solve examples/gcd.csv --checkpoint {file}")).code, 0);
    let good = fs::read_to_string(&file).unwrap();
    let cases = [
        ("solve examples/factorial.csv", good.clone(), "another search"),
        ("solve examples/gcd.csv --without xor", good.clone(), "another search"),
        ("solve examples/gcd.csv --prior uniform", good.clone(), "another search"),
        ("mine examples/sequences.txt", good.clone(), "another search"),
        ("solve examples/gcd.csv", good[..good.len() / 2].into(), "damaged"),
        ("solve examples/gcd.csv", good.replacen("true", "false", 1), "damaged"),
        ("solve examples/gcd.csv", good.replacen("checkpoint 1", "checkpoint 2", 1), "format 2"),
        ("solve examples/gcd.csv", NOISE.into(), "not a checkpoint"),
    ];
    for (line, text, cause) in cases {
        fs::write(&file, &text).unwrap();
        let refused = levin(&format!("{line} --checkpoint {file}"));
        assert!(refused.code == 2 && refused.stderr.contains(cause), "{line}: {}", refused.stderr);
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}

#[cfg(unix)]
#[test]
fn the_last_checkpoint_survives_a_failed_write() {
    let folder = tempfile::tempdir().unwrap();
    let (table, file) = (name(&folder, "noise.csv"), name(&folder, "saved"));
    fs::write(&table, NOISE).unwrap();
    let line = format!("solve {table} --strict --checkpoint {file}");
    assert_eq!(levin(&format!("{line} --max-phase 15")).code, 1);
    let good = fs::read(&file).unwrap();
    // With no file allowed to grow, writes fail as they do on a full disk.
    let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {line} --max-phase 99");
    let full = Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_levin")]).output().unwrap();
    assert!(full.status.code() == Some(2) && String::from_utf8_lossy(&full.stderr).contains(&file));
    assert_eq!((fs::read(&file).unwrap(), fs::read_dir(&folder).unwrap().count()), (good, 2));
}

#[test]
fn merged_shards_give_the_answer_and_must_be_complete() {
    let (folder, line) = (tempfile::tempdir().unwrap(), "solve examples/digit_sum.csv --strict --json");
    let files = ["1", "2", "3"].map(|number| {
        let file = name(&folder, number);
        assert!(levin(&format!("{line} --max-phase 23 --shard {number}/3 --checkpoint {file}")).code < 2);
        assert!(Path::new(&file).exists());
        file
    });
    let (merged, whole) = (levin(&format!("{line} --merge {}", files.join(" "))).json(), levin(line).json());
    for field in ["status", "program", "phase", "first_in_order"] {
        assert_eq!(merged[field], whole[field], "{field}");
    }
    assert!(levin(&format!("{line} --merge {} {}", files[0], files[2])).stderr.contains("2/3 is missing"));
    assert!(levin(&format!("{line} --checkpoint {}", files[0])).stderr.contains("of the shard 1/3"));
}
