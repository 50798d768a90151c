"""Searches here have no limit, so a test that fails to stop one never ends."""

import math
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from levin_jit import InputError, Program, complexity, learn, mine, predict, probability, run, sample, solve
from tasks import FACTORIAL, FACTORIAL_TEXT, NOISE

TERMS = [y for _, y in NOISE]
BYTES = [y % 256 for y in TERMS]
SEARCHES = {
    "solve": lambda **options: solve(NOISE, **options),
    "predict": lambda **options: predict(TERMS, **options),
    "probability": lambda **options: probability(BYTES, **options),
    "complexity": lambda **options: complexity(BYTES, **options),
    "learn": lambda **options: learn([NOISE], **options),
    "mine": lambda **options: mine([TERMS], **options),
}
ENDLESS = {name: lambda search=search: search(time=math.inf) for name, search in SEARCHES.items()} | {
    "check": lambda: solve(range(9), check=lambda x, out: False, time=math.inf),
    "sample": lambda: sample(10**12),
    "run": lambda: run("+[]", machine="bf"),
    "call": lambda: Program("x while end")(1),
    "array": lambda: Program("x while end")(np.ones(10**6, int)),
}


@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c_is_heard_and_the_gil_is_free(name):
    # The timer needs the GIL to send its signal.
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        ENDLESS[name]()


@pytest.mark.parametrize("name", SEARCHES)
def test_an_event_cancels(name):
    cancel = threading.Event()
    threading.Timer(0.1, cancel.set).start()
    assert SEARCHES[name](time=math.inf, cancel=cancel).status == "interrupted"


def test_searches_run_side_by_side():
    with ThreadPoolExecutor(4) as pool:
        assert {report.program.text for report in pool.map(solve, [FACTORIAL] * 8)} == {FACTORIAL_TEXT}


@pytest.mark.parametrize("name", ["solve", "learn", "mine"])
def test_a_checkpoint_is_kept_and_guarded(name, tmp_path):
    path = tmp_path / "checkpoint"
    SEARCHES[name](max_phase=12, checkpoint=path)
    earlier = path.read_text()
    resumed, fresh = SEARCHES[name](max_phase=14, checkpoint=path), SEARCHES[name](max_phase=14)
    assert (resumed.status, resumed.phase) == (fresh.status, fresh.phase) and path.read_text() != earlier
    saved = path.read_text()
    with pytest.raises(InputError, match="another search"):
        solve(FACTORIAL, checkpoint=path)
    assert path.read_text() == saved
