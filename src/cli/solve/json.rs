//! What `levin solve` tells a script.

use levin_jit::{BigInt, Ending, Marks, Miss, NearMiss, Rival, Solution};
use serde_json::{Value, json};

use super::Answer;
use crate::output::integer;

/// With several targets, the answers are a list.
pub fn of_all(answers: &[Answer], ending: Ending) -> Value {
    match answers {
        [answer] => of_one(answer),
        _ => {
            json!({ "status": ending.name(), "results": answers.iter().map(of_one).collect::<Value>() })
        }
    }
}

fn of_one(Answer { question, names, report, code, outputs, tested }: &Answer) -> Value {
    let solution = report.solution.as_ref();
    let mut object = json!({
        "status": report.ending.name(),
        "program": solution.map(|solution| solution.program.to_string()),
        "readable": solution.map(|solution| solution.program.readable(names)),
        "length": solution.map(|solution| solution.program.length()),
        "bits": solution.map(|solution| solution.bits),
        "steps": solution.map(|solution| integer(&solution.steps)),
        "kt": solution.map(|solution| solution.kt),
        "explained_bits": solution.map(|solution| solution.explained_bits),
        "support": solution.map(Solution::support),
        "first_in_order": solution.map(|solution| solution.first_in_order),
        "inputs": names,
        "target": question.target,
        "phase": report.phase,
        "candidates": integer(&report.candidates),
        "seconds": report.elapsed.as_secs_f64(),
        "fallback": report.fallback,
    });
    let near_miss = |NearMiss { program, bits, misses }: &NearMiss| {
        with_misses(
            json!({ "program": program.to_string(), "readable": program.readable(names), "bits": bits }),
            misses,
        )
    };
    let rival = |Rival { solution: Solution { program, bits, .. }, inputs, outputs }: &Rival| {
        let (inputs, outputs): (Value, Value) =
            (inputs.iter().map(integer).collect(), outputs.iter().map(integer).collect());
        json!({ "program": program.to_string(), "readable": program.readable(names), "bits": bits, "inputs": inputs, "outputs": outputs })
    };
    let test = |Marks { rows, misses, score }: &Marks| {
        let mut object = with_misses(json!({ "rows": rows, "right": rows - misses.len() }), misses);
        score.iter().for_each(|score| object["score"] = integer(score));
        object
    };
    let optional = [
        ("code", code.clone().map(Value::from)),
        ("score", solution.and_then(|solution| solution.score.as_ref()).map(integer)),
        ("outputs", outputs.as_ref().map(values)),
        ("near_miss", report.near_miss.as_ref().map(near_miss)),
        ("rivals", (!report.rivals.is_empty()).then(|| report.rivals.iter().map(rival).collect())),
        ("test", tested.as_ref().map(test)),
    ];
    for (key, value) in optional {
        value.into_iter().for_each(|value| object[key] = value);
    }
    object
}

fn with_misses(mut object: Value, misses: &[Miss]) -> Value {
    object["lines"] = misses.iter().map(|miss| miss.line).collect();
    object["expected"] = values(misses.iter().map(|miss| &miss.computed));
    object
}

fn values<'a>(outputs: impl IntoIterator<Item = &'a Option<BigInt>>) -> Value {
    outputs.into_iter().map(|output| output.as_ref().map(integer)).collect()
}
