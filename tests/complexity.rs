//! Levin's complexity of strings.

use std::collections::HashMap;

use levin_jit::{
    BigInt, Complexity, Machine, Options, Program, RunOptions, Status, complexity, parse_symbols,
};

fn of(machine: &Machine, string: &str, prefix: bool, max_phase: u32) -> Complexity {
    let options = Options { max_phase, time: None, ..Options::default() };
    complexity(machine, &parse_symbols(string).unwrap(), prefix, &options).unwrap()
}

fn output(program: &Program, max_steps: u64) -> (Vec<BigInt>, Status, u64) {
    let outcome = program.run(&[], &RunOptions { max_steps, ..RunOptions::default() }).unwrap();
    (outcome.output, outcome.status, outcome.steps)
}

#[test]
fn it_is_the_least_over_all_programs() {
    for (name, alphabet, longest) in [("bf", "+-><.[]", 6), ("01le", "01LE", 7)] {
        let (machine, each) = (Machine::built_in(name).unwrap(), (alphabet.len() as f64).log2());
        let (mut least, mut texts) = (HashMap::<(Vec<BigInt>, bool), f64>::new(), vec![String::new()]);
        for length in 1..=longest {
            texts = texts
                .iter()
                .flat_map(|start| alphabet.chars().map(move |last| format!("{start}{last}")))
                .collect();
            for program in texts.iter().filter_map(|text| Program::parse(&machine, text).ok()) {
                for budget in 1..=24 {
                    let (printed, status, steps) = output(&program, budget);
                    let kt = length as f64 * each + (steps as f64).log2();
                    for prefix in
                        [true, false].into_iter().filter(|&prefix| prefix || status == Status::Halted)
                    {
                        least
                            .entry((printed.clone(), prefix))
                            .and_modify(|least| *least = least.min(kt))
                            .or_insert(kt);
                    }
                    if status != Status::OutOfSteps {
                        break;
                    }
                }
            }
        }
        // Nothing longer, or slower, can beat these.
        least.retain(|(string, _), kt| {
            !string.is_empty() && string.len() < 7 && *kt < (longest + 1) as f64 * each + 2.0
        });
        assert!(least.len() > 100);
        for ((string, prefix), kt) in least {
            let answer = complexity(&machine, &string, prefix, &Options::default()).unwrap();
            assert!(
                answer.proved && (answer.kt - kt).abs() < 1e-9,
                "{string:?} {prefix}: {kt} and {answer:?}"
            );
        }
    }
}

#[test]
fn a_string_beyond_the_search_is_spelled_out() {
    let printing = "format = 1\nword = 'i64'\n[instructions]\n1 = '-- 1'\nadd = 'a b -- a + b'\nsay = { stack = 'a --', do = 'print a' }";
    let [bf, binary, int] = ["bf", "01le", "int"].map(|name| Machine::built_in(name).unwrap());
    let stack = Machine::parse("printing", printing).unwrap();
    for (machine, string) in
        [(bf, "72,101,200,0,7"), (binary, "0110100110010110"), (int, "987654321,"), (stack, "5,-70,1")]
    {
        let answer = of(&machine, string, false, 12);
        assert_eq!(
            output(&answer.program, 1000),
            (parse_symbols(string).unwrap(), Status::Halted, answer.steps)
        );
        assert_eq!((answer.proved, answer.lower_bound), (false, 12.0));
        assert!(answer.kt > 20.0);
    }
}

#[test]
fn a_cap_on_the_length_proves_nothing_beyond_it() {
    let options = Options { max_length: 3, ..Options::default() };
    let answer =
        complexity(&Machine::built_in("bf").unwrap(), &parse_symbols("12345").unwrap(), true, &options)
            .unwrap();
    assert!(!answer.proved && answer.lower_bound < 4.0 * 7f64.log2() + 1e-3, "{answer:?}");
}

#[test]
fn a_long_periodic_string_is_simple() {
    let answer = of(&Machine::built_in("01le").unwrap(), &"011".repeat(300), true, 100);
    assert_eq!((answer.program.to_string().as_str(), answer.proved), ("L011L", true));
}
