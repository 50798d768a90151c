"""Time every command on a small and a large input, and see how well each keeps to --time."""

import argparse
import math
import os
import random
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import Run, measure

JOBS = [
    ("`solve`, 12 rows of a formula", "solve small.csv"),
    ("`solve`, 100,000 rows of it", "solve large.csv"),
    ("`solve`, 100,000 rows of a loop", "solve gcd.csv"),
    ("`solve --check`, 100,000 rows", "solve large.csv --target c --check 'out == c' --json"),
    ("`solve --test`, 100,000 held-back rows", "solve small.csv --test large.csv"),
    ("`solve --output`, 3 values", "solve --output 3,2,1"),
    ("`solve --output --prefix`, 1,000 values", "solve --prefix --output " + ",".join(["1,2"] * 500)),
    ("`run`, 30 steps", "run --program '1 x times i mul end' --args 9"),
    ("`run`, 5 × 10^9 steps", "run --program '0 x times i i mul xor end' --args 1000000000"),
    ("`run`, a program of 1 MB", "run long.txt --args 1"),
    ("`predict`, 10 terms", "predict 0 1 5 14 30 55 91 140 204 285"),
    ("`predict`, 100,000 terms", "predict --file cubic.txt"),
    ("`predict`, 2,000 terms of up to 765 digits", "predict --file pell.txt"),
    ("`probability` on `01le`, 8 symbols", "probability 01101001 --machine 01le"),
    ("`probability` on `01le`, 1,000 symbols", "probability --machine 01le " + "0110" * 250),
    ("`complexity`, 4 symbols", "complexity 1212"),
    ("`complexity` on `01le`, 1,000 strings of 12", "complexity --file strings.txt --machine 01le"),
    ("`sample`, 10 programs", "sample"),
    ("`sample`, a million", "sample --count 1000000 --json"),
    ("`learn`, 2 tables", "learn sum2.csv sum3.csv --out prior.toml"),
    ("`learn`, 100 tables", "learn --out prior.toml " + " ".join(f"sum{k}.csv" for k in range(100))),
    ("`mine`, 10 polynomials", "mine few.txt"),
    ("`mine`, 100,000 polynomials", "mine many.txt"),
    ("`machines`", "machines"),
    ("`completions`", "completions bash"),
]
"""Each is done before any limit."""

ENDLESS = [
    "solve noise.csv",
    "solve noise.csv --machine bits64 --whole-domain",
    "solve noise.csv --template 'x * ? >> ? ^ ?'",
    "solve large.csv --target c --minimize 'abs(out - c * c % 1009)' --json",
    "solve sum2.csv --test slow.csv",
    "solve --text Levin",
    "predict --file noise.txt",
    "probability 0110",
    "probability --machine 01le " + "0110" * 1000,
    "complexity 0110100110010110",
    "sample --count 1000000000 --max-steps 1000000000000",
    "learn noise.csv sum2.csv --out prior.toml",
    "mine noises.txt",
]
"""Each would outlast its limit."""


def write(name: str, rows: Iterable[Sequence[object]]) -> None:
    Path(name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def write_inputs(rng: random.Random) -> None:
    pairs = [(rng.randrange(1, 1000), rng.randrange(1, 1000)) for _ in range(100_000)]
    formula: list[Sequence[object]] = ["abc", *((a, b, a * b - (a ^ b)) for a, b in pairs)]
    write("small.csv", formula[:13])
    write("large.csv", formula)
    write("gcd.csv", ((a, b, math.gcd(a, b)) for a, b in pairs))
    write("noise.csv", ((x, rng.randrange(10**6)) for x in range(2000)))
    write("slow.csv", ((10**6 + x, 0) for x in range(100_000)))
    for k in range(100):
        write(f"sum{k}.csv", ((n, sum(i * i // (1 + k % 5) for i in range(n + 1))) for n in range(k, k + 12)))
    Path("long.txt").write_text("x" + " x add 3 xor" * 85_000)
    pell = [0, 1]
    while len(pell) < 2000:
        pell.append(2 * pell[-1] + pell[-2])
    write("pell.txt", [pell])
    write("cubic.txt", [[n**3 - 7 * n for n in range(100_000)]])
    write("noise.txt", [[rng.randrange(10**9) for _ in range(100_000)]])
    write("strings.txt", ([f"{rng.getrandbits(12):012b}"] for _ in range(1000)))
    polynomials = [[f"p{k} ", *(a * n * n + b * n for n in range(30))] for k, (a, b) in enumerate(pairs)]
    write("few.txt", polynomials[:10])
    write("many.txt", polynomials)
    write("noises.txt", ([f"n{k} ", *rng.sample(range(10**6), 30)] for k in range(100_000)))


def run(levin: Path, line: str) -> Run:
    outcome = measure([str(levin), *shlex.split(line)], 120)
    if outcome.exit_code not in (0, 1):
        raise SystemExit(f"{line:.60}: {outcome.complaint}")
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--levin", type=Path, default=Path("target/release/levin"))
    parser.add_argument("--time", type=float, nargs="*", default=[0.3, 2.0], help="the limits to check")
    arguments = parser.parse_args()
    levin = arguments.levin.resolve()
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        write_inputs(random.Random(1))
        print("| Job | Time | Peak memory |\n|---|---|---|")
        for name, line in JOBS:
            outcome = run(levin, line)
            failure = " (nothing found)" if outcome.exit_code else ""
            print(f"| {name} | {outcome.seconds:.3f} s{failure} | {outcome.megabytes:.0f} MB |", flush=True)
        print("\nMilliseconds past each --time:")
        for line in ENDLESS:
            excess = (run(levin, f"{line} --time {limit}").seconds - limit for limit in arguments.time)
            print(*(f"{1000 * seconds:6.0f}" for seconds in excess), f" {line:.80}", flush=True)


if __name__ == "__main__":
    main()
