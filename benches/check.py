"""check.py SOURCE.py TABLE.csv: print whether the function `f` of a source file is right on every row.

It is a script of its own so that a function that never returns can be stopped.
"""

import resource
import runpy
import sys
from pathlib import Path

from outcome import Status
from suite import read_rows

MEMORY_LIMIT = 2 * 2**30


def judge(source: str, table: Path) -> Status:
    rows = read_rows(table)
    function = runpy.run_path(source)["f"]
    try:
        right = all(function(*row[:-1]) == row[-1] for row in rows)
    except MemoryError:
        return Status.TOO_SLOW
    except (ArithmeticError, ValueError):
        # The program faults on a row, as by dividing by zero. Other exceptions mean that the code is broken.
        return Status.OVERFIT
    return Status.OK if right else Status.OVERFIT


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    print(judge(sys.argv[1], Path(sys.argv[2])).value)
