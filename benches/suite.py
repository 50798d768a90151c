"""A folder of tasks: index.tsv, and for each task NAME.csv to search on and NAME.test.csv to judge by."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

FAMILIES = ("bits", "formula", "loop")
INPUT_NAMES = "xyzw"

Row = tuple[int, ...]
"""The inputs of one example, and then its output."""


@dataclass(frozen=True)
class Task:
    folder: Path
    name: str
    family: str
    inputs: int
    about: str

    @property
    def train(self) -> Path:
        return self.folder / f"{self.name}.csv"

    @property
    def test(self) -> Path:
        return self.folder / f"{self.name}.test.csv"


def read_index(folder: Path) -> list[Task]:
    path = folder / "index.tsv"
    tasks = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        match line.split("\t"):
            case [name, family, inputs, about] if family in FAMILIES and inputs.isdecimal():
                tasks.append(Task(folder, name, family, int(inputs), about))
            case [""]:
                pass
            case _:
                raise ValueError(f"{path}:{number}: expected name, family, inputs and about, between tabs")
    return tasks


def write_index(folder: Path, tasks: Iterable[Task]) -> None:
    lines = (f"{task.name}\t{task.family}\t{task.inputs}\t{task.about}\n" for task in tasks)
    (folder / "index.tsv").write_text("".join(lines), encoding="utf-8")


def read_rows(path: Path) -> list[Row]:
    records = list(csv.reader(path.read_text(encoding="utf-8").splitlines()))
    rows = [tuple(map(int, record)) for record in records[1:] if record]
    if not rows:
        raise ValueError(f"{path} has no rows")
    return rows


def write_rows(path: Path, rows: Sequence[Row]) -> None:
    lines = [",".join([*INPUT_NAMES[: len(rows[0]) - 1], "out"])]
    lines += (",".join(map(str, row)) for row in rows)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
