"""Time each call of the Python package on a small and a large input, and a long search against the command.

Needs NumPy, and release builds of both:

    cargo build --release && pip install . numpy && python benches/bindings.py target/release/levin
"""

import argparse
import json
import pickle
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import levin_jit as levin
import numpy as np

Case: TypeAlias = tuple[str, Callable[[], object]]

SECONDS_PER_CASE = 0.5
NOISE = [(n, random.Random(n).getrandbits(40)) for n in range(30)]
"""No search solves it, so one that ends at a phase does a fixed amount of work."""


def calls() -> Iterator[tuple[str, Case, Case]]:
    """Each call, with its small case and its large one."""
    pairs = np.random.default_rng(0).integers(1, 1000, (1_000_000, 2))
    xs, ys = pairs[:, 0], pairs[:, 1]
    table = np.column_stack([xs, ys, xs * ys + xs])[:100_000]
    rows = table.tolist()
    gcd, total = levin.Program("x y while swap over mod end drop"), levin.Program("0 x times i add end")
    long_text = "x" + " 1 add" * 10_000
    long = levin.Program(long_text)
    tables = [[(x, x * x + k * x) for x in range(8)] for k in range(50)]
    sequences = [[k * n * n + n + k for n in range(20)] for k in range(10_000)]
    cubes = [n**3 + n for n in range(100_000)]

    def case(name: str, function: Callable[..., object], *arguments: object, **keywords: object) -> Case:
        return name, partial(function, *arguments, **keywords)

    def exceeds(x: int, out: int) -> bool:
        return out > x * x + 3

    yield "`solve`, lists", case("8 rows", levin.solve, rows[:8]), case("100,000 rows", levin.solve, rows)
    yield "`solve`, array", case("8 rows", levin.solve, table[:8]), case("100,000 rows", levin.solve, table)
    yield (
        "`solve`, Python check",
        case("8 rows", levin.solve, range(8), check=exceeds),
        case("10,000 rows", levin.solve, range(10_000), check=exceeds),
    )
    yield (
        "`Program`",
        case("8 words", levin.Program, gcd.text),
        case("20,001 words", levin.Program, long_text),
    )
    yield "`Program.emit`", case("8 words", gcd.emit), case("20,001 words", long.emit)
    yield "pickle and load", case("8 words", round_trip, gcd), case("20,001 words", round_trip, long)
    yield "call", case("gcd", gcd, 1071, 462), case("300M steps", total, 10**8)
    yield "call on arrays", case("10 gcds", gcd, xs[:10], ys[:10]), case("1M gcds", gcd, xs, ys)
    yield "`run`", case("gcd", levin.run, gcd, [1071, 462]), case("300M steps", levin.run, total, [10**8])
    yield (
        "`predict`",
        case("10 terms", levin.predict, cubes[:10]),
        case("100,000 terms", levin.predict, cubes),
    )
    yield (
        "`probability`, to 2^20",
        case("4 symbols", levin.probability, "1010", max_phase=20),
        case("4,000 symbols", levin.probability, "1" * 4000, max_phase=20),
    )
    yield (
        "`complexity`, to 2^20",
        case("3 symbols", levin.complexity, "123", max_phase=20),
        case("4,000 symbols", levin.complexity, "12" * 2000, max_phase=20),
    )
    yield "`sample`", case("10 programs", levin.sample, 10), case("100,000 programs", levin.sample, 100_000)
    yield "`learn`", case("2 tables", levin.learn, tables[:2]), case("50 tables", levin.learn, tables)
    yield (
        "`mine`, to 2^16",
        case("2 sequences", levin.mine, sequences[:2], max_phase=16),
        case("10,000 sequences", levin.mine, sequences, max_phase=16),
    )


def round_trip(program: levin.Program) -> object:
    return pickle.loads(pickle.dumps(program))


def median_seconds(call: Callable[[], object]) -> float:
    times: list[float] = []
    end = time.perf_counter() + SECONDS_PER_CASE
    while (start := time.perf_counter()) < end:
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_heading(*cells: str) -> None:
    print_row(*cells)
    print("|" + "---|" * len(cells))


def time_calls() -> None:
    print_heading("Call", "Small input", "Time", "Large input", "Time")
    for name, (small, on_small), (large, on_large) in calls():
        print_row(name, small, duration(median_seconds(on_small)), large, duration(median_seconds(on_large)))


def time_trivial_search() -> None:
    """The overhead is all that the search's own clock does not see, the library's preparation included."""
    rows = [(x, x) for x in (3, 17, 100, 12345, 999)]
    wholes, overheads = [], []
    for _ in range(1000):
        start = time.perf_counter()
        report = levin.solve(rows)
        wholes.append(time.perf_counter() - start)
        overheads.append(wholes[-1] - report.seconds)
    print_heading("Trivial search", "Median of 1,000")
    print_row("The whole call", duration(statistics.median(wholes)))
    print_row("Outside the search", duration(statistics.median(overheads)))


def time_long_search(binary: Path, phase: int, repeats: int) -> None:
    with TemporaryDirectory() as folder:
        table = Path(folder, "noise.csv")
        table.write_text("".join(f"{x},{y}\n" for x, y in NOISE))

        def command() -> int:
            arguments = [str(binary), "solve", str(table), "--strict", "--json", f"--max-phase={phase}"]
            return int(
                json.loads(subprocess.run(arguments, stdout=subprocess.PIPE, check=False).stdout)["phase"]
            )

        def package() -> int:
            return levin.solve(table, strict=True, max_phase=phase).phase

        def on_processes() -> int:
            with ProcessPoolExecutor() as pool:
                return levin.solve(table, strict=True, max_phase=phase, executor=pool).phase

        searches = {"`levin solve`": command, "`solve`": package, "`solve`, process pool": on_processes}
        times: dict[str, list[float]] = {name: [] for name in searches}
        # They take turns, so that a change in the machine's load falls on all alike.
        for _ in range(repeats):
            for name, search in searches.items():
                start = time.perf_counter()
                if search() != phase:
                    raise SystemExit(f"{name} did not finish the phase 2^{phase}")
                times[name].append(time.perf_counter() - start)
    print_heading(
        f"Strict search to 2^{phase}, median of {repeats}", "Time", "Ratio to the command in each turn"
    )
    for name, own in times.items():
        ratios = (mine / theirs for mine, theirs in zip(own, times["`levin solve`"], strict=True))
        print_row(name, duration(statistics.median(own)), f"{statistics.median(ratios):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary", type=Path, help="the levin command")
    parser.add_argument("--phase", type=int, default=32, help="the last phase of the long search")
    parser.add_argument("--repeats", type=int, default=9, help="how often the long search is run")
    arguments = parser.parse_args()
    if not arguments.binary.is_file() or arguments.repeats < 1:
        parser.error("the binary must exist, and the repeats be at least 1")
    time_calls()
    print()
    time_trivial_search()
    print()
    time_long_search(arguments.binary.resolve(), arguments.phase, arguments.repeats)


if __name__ == "__main__":
    main()
