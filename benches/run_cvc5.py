"""Run the SyGuS solver of cvc5 (`pip install cvc5`) on a task, and judge its answer.

The solver runs in a child, which is this file as a script. Its time limit and its reported time start once
Python and cvc5 are loaded. Its reported memory includes both.
"""

import importlib
import signal
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import measure
from outcome import Outcome, Status
from suite import Task, read_rows
from sygus import THEORIES, parse_answer, show

LOAD_SECONDS = 10


def solve(task: Task, seconds: float) -> Outcome:
    """The better of two grammars, each given the whole time. If-then-else helps some tasks, but overfits."""
    outcomes = [attempt(task, seconds, branches=branches) for branches in (False, True)]
    return min(outcomes, key=lambda outcome: outcome.rank)


def attempt(task: Task, seconds: float, *, branches: bool) -> Outcome:
    theory = THEORIES[task.family]
    train = read_rows(task.train)
    with TemporaryDirectory() as folder:
        problem = Path(folder, "problem.sy")
        problem.write_text(theory.problem(train, branches=branches), encoding="utf-8")
        run = measure([sys.executable, __file__, str(problem), str(seconds)], seconds + LOAD_SECONDS)
    if run.exit_code in (None, -signal.SIGALRM):
        return Outcome(Status.TIMEOUT, seconds, run.megabytes)
    if run.exit_code:
        return Outcome(Status.ERROR, run.seconds, run.megabytes, run.complaint)
    elapsed, _, answer = run.stdout.partition("\n")
    try:
        term = parse_answer(answer)
        if not theory.fits(term, train):
            raise ValueError(f"wrong on a training row: {show(term)}")
        status = Status.OK if theory.fits(term, read_rows(task.test)) else Status.OVERFIT
    except ValueError as error:
        return Outcome(Status.ERROR, float(elapsed), run.megabytes, str(error))
    return Outcome(status, float(elapsed), run.megabytes, show(term))


def synthesize(problem: str, seconds: float) -> None:
    """Print the time taken and then the solver's answer, or die of SIGALRM."""
    # By name, so that this file passes the type check whether cvc5 is installed or not.
    cvc5 = importlib.import_module("cvc5")
    signal.setitimer(signal.ITIMER_REAL, seconds)
    start = time.perf_counter()
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("sygus", "true")
    solver.setOption("incremental", "false")
    solver.setOption("dag-thresh", "0")  # No `let` in the answer.
    reader = cvc5.InputParser(solver)
    reader.setFileInput(cvc5.InputLanguage.SYGUS_2_1, problem)
    answer = ""
    while True:
        command = reader.nextCommand()
        if command.isNull():
            break
        answer += command.invoke(solver, reader.getSymbolManager())
    signal.setitimer(signal.ITIMER_REAL, 0)
    print(time.perf_counter() - start, answer, sep="\n")


if __name__ == "__main__":
    synthesize(sys.argv[1], float(sys.argv[2]))
