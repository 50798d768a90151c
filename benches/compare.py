#!/usr/bin/env python3
"""Run levin, and optionally cvc5, on a folder of tasks such as tasks.py writes.

A task is solved if the program found on NAME.csv is right on every row of NAME.test.csv. For levin, seconds
and MB are the wall time and peak resident memory of the whole process. Arguments after -- go to levin.
The exit status is 1 if any run ended in an error.
"""

import argparse
import importlib.util
import math
import os
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

import run_cvc5
from outcome import Outcome, Status
from run_levin import Levin
from suite import FAMILIES, Task, read_index, read_rows
from sygus import THEORIES

COLUMNS = ("task", "family", "tool", "status", "seconds", "MB", "bits", "program")
PROGRAM_WIDTH = 100
"""Longer programs are cut short on the screen, but not in the --tsv file."""


def duration(text: str) -> float:
    seconds = float(text)
    if not 0 < seconds < math.inf:
        raise argparse.ArgumentTypeError("must be a positive number of seconds")
    return seconds


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    release = Path(__file__).resolve().parent.parent / "target/release/levin"
    add("folder", type=Path)
    add("--levin", default=str(release), metavar="PATH", help="the binary (default: the release build)")
    add("--seconds", type=duration, default=5.0, help="the limit for each search (default: 5)")
    add("--check-seconds", type=duration, default=10.0, help="the limit for a task's test rows (default: 10)")
    add("--threads", type=int, default=1, help="for levin (default: 1)")
    add("--family", choices=FAMILIES, help="run this family alone")
    add("--only", metavar="A,B", help="run these tasks alone")
    add("--cvc5", action="store_true", help="also run cvc5 on the bits and formula tasks")
    add("--tsv", metavar="FILE", help="also write the rows here")
    return parser


def select(folder: Path, family: str | None, only: str | None) -> list[Task]:
    tasks = read_index(folder)
    if only is not None:
        names = set(only.split(","))
        if unknown := names - {task.name for task in tasks}:
            raise ValueError(f"no such task: {', '.join(sorted(unknown))}")
        tasks = [task for task in tasks if task.name in names]
    tasks = [task for task in tasks if family in (None, task.family)]
    if not tasks:
        raise ValueError("no task is selected")
    for task in tasks:
        for path in (task.train, task.test):
            if any(len(row) != task.inputs + 1 for row in read_rows(path)):
                raise ValueError(f"{path}: expected {task.inputs + 1} columns")
    return tasks


def outcomes(task: Task, levin: Levin, with_cvc5: bool) -> Iterator[tuple[str, Outcome]]:
    yield "levin", levin.solve(task)
    if with_cvc5 and task.family in THEORIES:
        yield "cvc5", run_cvc5.solve(task, levin.seconds)


def report(tasks: Sequence[Task], levin: Levin, with_cvc5: bool, tsv: TextIO) -> bool:
    """Print a row as each run ends, and then the totals. Returns whether all ran without an error."""
    width = max(len(COLUMNS[0]), *(len(task.name) for task in tasks))
    layout = f"{{:{width}}}  {{:7}}  {{:5}}  {{:17}}  {{:>7}}  {{:>5}}  {{:>5}}  {{}}"

    def write(*cells: str) -> None:
        print(*cells, sep="\t", file=tsv, flush=True)
        *rest, program = cells
        if len(program) > PROGRAM_WIDTH:
            program = program[: PROGRAM_WIDTH - 3] + "..."
        print(layout.format(*rest, program).rstrip(), flush=True)

    write(*COLUMNS)
    tallies: dict[tuple[str, str], Counter[Status]] = {}
    for task in tasks:
        for tool, outcome in outcomes(task, levin, with_cvc5):
            bits = "" if outcome.bits is None else f"{outcome.bits:.1f}"
            figures = f"{outcome.seconds:.3f}", f"{outcome.megabytes:.0f}", bits
            write(task.name, task.family, tool, outcome.status.value, *figures, outcome.program)
            tallies.setdefault((tool, task.family), Counter())[outcome.status] += 1
    print()
    for (tool, family), tally in tallies.items():
        others = [
            f"{tally[status]} {status.value}" for status in Status if tally[status] and status != Status.OK
        ]
        print(f"{tool:5}  {family:7}  solved {tally[Status.OK]} of {tally.total()}", *others, sep=", ")
    return not any(tally[Status.ERROR] for tally in tallies.values())


def main() -> int:
    own, flags = sys.argv[1:], []
    if "--" in own:
        own, flags = own[: own.index("--")], own[own.index("--") + 1 :]
    parser = make_parser()
    arguments = parser.parse_args(own)
    binary = shutil.which(arguments.levin)
    if binary is None:
        parser.error(f"cannot run {arguments.levin}: try `cargo build --release`, or --levin")
    if arguments.cvc5 and importlib.util.find_spec("cvc5") is None:
        parser.error("--cvc5 needs `pip install cvc5`")
    levin = Levin(binary, arguments.seconds, arguments.threads, arguments.check_seconds, flags)
    try:
        tasks = select(arguments.folder, arguments.family, arguments.only)
        with open(arguments.tsv or os.devnull, "w", encoding="utf-8") as tsv:
            return 0 if report(tasks, levin, arguments.cvc5, tsv) else 1
    except (OSError, ValueError) as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
