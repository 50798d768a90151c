"""Learn a prior on every other loop task of a folder, from the uniform prior, and try it on the rest.

    python3 benches/learn.py target/held-out --half 0 -- --threads 1

A task is hard if the uniform prior needs over a million candidates. One that a prior does not solve
counts with the candidates that it tried. Flags after `--` go to both `levin learn` and `levin solve`.
"""

import argparse
import json
import statistics
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from suite import read_index

HARD = 1_000_000


def run(command: list[str]) -> Any:
    finished = subprocess.run([*command, "--json"], capture_output=True, text=True, check=False)
    if finished.returncode not in (0, 1):
        raise SystemExit(finished.stderr)
    return json.loads(finished.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", type=int, choices=[0, 1], default=0, help="the half to learn on")
    parser.add_argument("--learn-seconds", default="30")
    parser.add_argument("--seconds", default="3", help="for each task of the other half")
    parser.add_argument("--levin", default="target/release/levin")
    parser.add_argument("flags", nargs="*")
    arguments = parser.parse_intermixed_args()
    tasks = [task for task in read_index(arguments.folder) if task.family == "loop"]

    with TemporaryDirectory() as folder:
        prior = str(Path(folder, "learned.toml"))
        tables = [str(task.train) for task in tasks[arguments.half :: 2]]
        learning = ["--prior", "uniform", "--out", prior, "--time", arguments.learn_seconds, *arguments.flags]
        learned = run([arguments.levin, "learn", *tables, *learning])
        print(f"learned from {learned['solved']} of {len(tables)} tasks")
        solved, ratios = [0, 0], []
        for task in tasks[1 - arguments.half :: 2]:
            solve = [arguments.levin, "solve", str(task.train), "--time", arguments.seconds, *arguments.flags]
            plain, adapted = answers = [run([*solve, "--prior", name]) for name in ("uniform", prior)]
            are_found = [answer["status"] == "found" for answer in answers]
            solved = [count + is_found for count, is_found in zip(solved, are_found, strict=True)]
            if plain["candidates"] > HARD and any(are_found):
                ratios.append(plain["candidates"] / adapted["candidates"])
            print(task.name, *(f"{answer['status']} {answer['candidates']}" for answer in answers), sep="\t")
    print(f"solved {solved[0]} under the uniform prior, and {solved[1]} under the learned one")
    print(
        f"{len(ratios)} hard tasks that either solves need {statistics.geometric_mean(ratios):.1f}x fewer candidates"
    )


if __name__ == "__main__":
    main()
