#!/usr/bin/env python3
"""Write the held-out tasks to a folder that compare.py can run.

They show how levin does on problems that it was not tuned for, so fit no prior to them and choose no
instruction or constant by them.
"""

import argparse
from pathlib import Path
from random import Random

from held_out import RECIPES, Recipe
from suite import Row, Task, write_index, write_rows

TEST_ROWS = 200
PATIENCE = 5000
"""After this many draws in a row bring nothing new, the domain counts as used up."""


def draw_rows(recipe: Recipe, rng: Random, count: int, used: set[Row], *, testing: bool) -> list[Row]:
    """Up to `count` rows whose inputs are not in `used`, to which they are added."""
    source = recipe.test_source if testing and recipe.test_source else recipe.source
    forced = [] if testing else list(recipe.always)
    rows: list[Row] = []
    misses = 0
    while len(rows) < count and misses < PATIENCE:
        inputs = forced.pop(0) if forced else source(rng)
        output = int(recipe.function(*inputs))
        enough_of_these = recipe.yes_no and 2 * sum(row[-1] == output for row in rows) >= count
        if inputs in used or enough_of_these:
            misses += 1
        else:
            misses = 0
            used.add(inputs)
            rows.append((*inputs, output))
    return rows


def write_task(folder: Path, recipe: Recipe, seed: int) -> Task:
    # A generator for each task, so that adding one changes none of the others.
    rng = Random(f"{seed}:{recipe.name}")
    used: set[Row] = set()
    train = draw_rows(recipe, rng, recipe.rows, used, testing=False)
    test = draw_rows(recipe, rng, TEST_ROWS, used, testing=True)
    if len(train) < recipe.rows or not test:
        raise ValueError(f"{recipe.name}: the domain is too small")
    word = range(2**32) if recipe.family == "bits" else range(-(2**63), 2**63)
    if any(value not in word for row in train + test for value in row):
        raise ValueError(f"{recipe.name}: a value does not fit a word")
    task = Task(folder, recipe.name, recipe.family, len(train[0]) - 1, recipe.about)
    write_rows(task.train, train)
    write_rows(task.test, test)
    return task


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1, help="picks the rows (default: %(default)s)")
    arguments = parser.parse_args()
    try:
        arguments.folder.mkdir(parents=True, exist_ok=True)
        tasks = [write_task(arguments.folder, recipe, arguments.seed) for recipe in RECIPES]
        write_index(arguments.folder, tasks)
    except OSError as error:
        parser.error(str(error))
    print(f"wrote {len(tasks)} tasks to {arguments.folder}")


if __name__ == "__main__":
    main()
