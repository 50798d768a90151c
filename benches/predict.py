"""Score `levin predict` on sequences in the OEIS `stripped` format, beside the shortest linear recurrence.

    python3 benches/predict.py easy.txt.gz --part report --count 800 -- --time 1

A-numbers that are 0 or 1 modulo 4 are for tuning, and the others for reporting.
Flags after `--` go to levin.
"""

import argparse
import gzip
import json
import random
import statistics
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

GIVEN = 25
NEXT = 10
CONFIDENT = 0.9


@dataclass(frozen=True)
class Score:
    all_right: bool
    first_right: bool
    probability: float = 0.0
    seconds: float = 0.0


def score(
    predicted: Sequence[int | Fraction], terms: list[int], probability: float = 0, seconds: float = 0
) -> Score:
    truth = terms[GIVEN : GIVEN + NEXT]
    return Score(list(predicted) == truth, predicted[0] == truth[0], probability, seconds)


def linear_recurrence(terms: list[int]) -> list[Fraction]:
    """The continuation by the Berlekamp-Massey algorithm, over the rationals."""
    current, before = [Fraction(1)], [Fraction(1)]
    order, gap, last_error = 0, 1, Fraction(1)
    for place in range(len(terms)):
        error = sum(
            (factor * terms[place - lag] for lag, factor in enumerate(current[: order + 1])), Fraction()
        )
        if error:
            corrected = current + [Fraction()] * (len(before) + gap - len(current))
            for lag, factor in enumerate(before):
                corrected[lag + gap] -= error / last_error * factor
            if 2 * order <= place:
                order, before, gap, last_error = place + 1 - order, current, 0, error
            current = corrected
        gap += 1
    values = [Fraction(term) for term in terms]
    for _ in range(NEXT):
        lags = enumerate(current[1 : order + 1], 1)
        values.append(-sum((factor * values[-lag] for lag, factor in lags), Fraction()))
    return values[len(terms) :]


def read(path: str, half: int) -> list[tuple[str, list[int]]]:
    with gzip.open(path, "rt") as lines:
        entries = [line.split() for line in lines if line.startswith("A")]
    sequences = [(name, [int(term) for term in terms.split(",") if term]) for name, terms in entries]
    return [
        (name, terms)
        for name, terms in sequences
        if int(name[1:]) // 2 % 2 == half and len(terms) >= GIVEN + NEXT
    ]


def share(flags: Sequence[bool]) -> str:
    return f"{sum(flags)}/{len(flags)} = {100 * sum(flags) / max(len(flags), 1):.1f}%"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sequences")
    parser.add_argument("--part", choices=["tune", "report"], default="tune")
    parser.add_argument("--count", type=int, help="a seeded sample of this size [default: all]")
    parser.add_argument("--levin", default="target/release/levin")
    parser.add_argument("--verbose", action="store_true", help="print a line for each sequence")
    parser.add_argument("flags", nargs="*")
    arguments = parser.parse_intermixed_args()
    sequences = read(arguments.sequences, arguments.part == "report")
    random.Random(1).shuffle(sequences)

    ours, theirs = [], []
    for name, terms in sequences[: arguments.count]:
        given = ",".join(map(str, terms[:GIVEN]))
        command = [arguments.levin, "predict", "--file", "-", "--next", str(NEXT), "--json", *arguments.flags]
        run = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
        if run.returncode > 1 or run.returncode < 0:
            sys.exit(f"{name}: {run.stderr}")
        forecast = json.loads(run.stdout)
        best = forecast["predictions"][0]
        ours.append(score(best["terms"], terms, best["probability"], forecast["seconds"]))
        theirs.append(score(linear_recurrence(terms[:GIVEN]), terms))
        if arguments.verbose:
            marks = "".join("-+"[one.all_right] + "-+"[one.first_right] for one in (ours[-1], theirs[-1]))
            print(
                name,
                marks,
                f"{best['probability']:.3f} {forecast['seconds']:.3f}",
                len(best["starts"] or []),
                given,
                best["program"],
                sep="\t",
            )

    for label, scores in [("levin", ours), ("linear recurrence", theirs)]:
        ten, one = share([s.all_right for s in scores]), share([s.first_right for s in scores])
        print(f"{label}: next ten {ten}, next one {one}")
    for low, high in [(CONFIDENT, 2), (0.5, CONFIDENT), (0.1, 0.5), (0, 0.1)]:
        print(
            f"probability from {low}: right {share([s.all_right for s in ours if low <= s.probability < high])}"
        )
    confident = [s.seconds for s in ours if s.probability >= CONFIDENT]
    print(f"median seconds when confident: {statistics.median(confident or [0]):.3f}")


if __name__ == "__main__":
    main()
