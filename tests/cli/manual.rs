//! The commands that the README, the docs and `--help` show.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::levin;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Runs some lines in a shell, in a folder that has the examples. The first to fail fails the test.
fn run_in_shell(script: &str) {
    let folder = tempfile::tempdir().unwrap();
    let binaries = Path::new(env!("CARGO_BIN_EXE_levin")).parent().unwrap();
    let script = format!("cp -R \"$0/examples\" .\nPATH=\"$1:$PATH\"\nset -x\n{script}");
    let shell =
        Command::new("sh").args(["-ec", &script, ROOT]).arg(binaries).current_dir(&folder).output().unwrap();
    assert!(shell.status.success(), "{}", String::from_utf8_lossy(&shell.stderr));
}

/// The `sh` blocks of a page that call `levin`.
fn scripts(page: &str) -> impl Iterator<Item = &str> {
    let blocks = page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix("sh\n"));
    blocks.filter(|block| block.lines().any(|line| line.trim_start().starts_with("levin ")))
}

#[test]
fn the_commands_in_the_docs_work() {
    let pages = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    // Benchmarks take minutes.
    let pages = pages.filter(|path| path.extension().unwrap() == "md" && !path.ends_with("performance.md"));
    let pages: Vec<_> = pages.map(|path| fs::read_to_string(path).unwrap()).chain([README.into()]).collect();
    assert!(pages.iter().flat_map(|page| scripts(page)).map(run_in_shell).count() >= 10);
}

#[test]
fn each_command_has_an_example_that_works() {
    let overview = levin("--help");
    let listed = overview.text().lines().skip_while(|&line| line != "Commands:").skip(1);
    let names: Vec<_> =
        listed.map_while(|line| line.split_whitespace().next()).filter(|&name| name != "help").collect();
    assert!(names.len() > 10);
    for name in names {
        let (help, start) = (levin(&format!("{name} --help")), format!("  levin {name}"));
        let examples: Vec<_> = help.text().lines().filter(|line| line.starts_with(&start)).collect();
        assert!(!examples.is_empty(), "{name}");
        run_in_shell(&examples.join(" \n").replace("levin bench", "levin bench --scale -17"));
    }
}

#[test]
fn completions_know_the_flags_and_their_values() {
    let script = levin("completions bash");
    assert!(script.text().contains("--checkpoint") && script.text().contains("jit interpreter both"));
}

const README: &str = include_str!("../../README.md");

#[test]
fn the_readme_shows_what_its_commands_print() {
    assert!(README.contains("cargo run --release -- solve examples/digit_sum.csv"));
    let solved = levin("solve examples/digit_sum.csv");
    let timeless = solved.text().split(" after ").next().unwrap();
    assert!(solved.code == 0 && README.contains(timeless), "{timeless}");
    let (line, shown) = README.split_once("$ levin ").unwrap().1.split_once('\n').unwrap();
    let predicted = levin(&format!("{line} --max-phase 24"));
    assert!(predicted.text().starts_with(shown.split("```").next().unwrap()), "{}", predicted.text());
}
