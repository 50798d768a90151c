import math
import multiprocessing
import os
import signal
import threading
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import pytest
from distributed import Client, LocalCluster
from levin_jit import _cluster, mine, solve
from tasks import FACTORIAL, NOISE


def is_large(x, out):
    return out > x * x + 3


def solving(*arguments, **keywords):
    def answer(**more):
        report = solve(*arguments, **keywords, **more)
        return report.status, report.phase, report.program, report.score, report.near_miss, report.rivals

    return answer


def mining(**keywords):
    def answer(**more):
        mined = mine("examples/sequences.txt", **keywords, **more)
        assert mined.matches
        matches = [(match.id, match.program, match.offset, match.exact) for match in mined.matches]
        return mined.status, mined.phase, matches, str(mined.prior)

    return answer


SEARCHES = {
    "table": solving("examples/gcd.csv"),
    "strict": solving(FACTORIAL, strict=True),
    "stream": solving(output=[1, 2, 4]),
    "function": solving(range(7), check=is_large),
    "score": solving(NOISE[:8], minimize="abs(out - y % 9)", max_phase=16),
    "template": solving([(x, 77 * x + 5) for x in range(7)], template="x * ? + ?"),
    "typo": solving([(x, x * x + (x == 9)) for x in range(20)], max_phase=20),
    "rivals": solving([(2, 4)], count=2),
    "nothing": solving(NOISE, max_phase=14),
    "mine": mining(max_phase=16),
    "mine strictly": mining(max_phase=16, strict=True),
}


@pytest.fixture(autouse=True)
def no_warm_up(monkeypatch):
    monkeypatch.setattr(_cluster, "WARM_UP_SECONDS", 0)


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(host="127.0.0.1", protocol="tcp", processes=True, dashboard_address="127.0.0.1:0")
    with cluster, Client(cluster) as client:
        yield client


def process_pool():
    return ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))


@pytest.fixture(scope="module")
def processes():
    with process_pool() as pool:
        yield pool


@pytest.fixture(scope="module")
def threads():
    with ThreadPoolExecutor(2) as pool:
        yield pool


@pytest.mark.parametrize("name", SEARCHES)
@pytest.mark.parametrize(("executor", "shards"), [("threads", 1), ("processes", 3), ("client", None)])
def test_the_answer_is_that_of_one_machine(name, executor, shards, request):
    assert SEARCHES[name](executor=request.getfixturevalue(executor), shards=shards) == SEARCHES[name]()


def test_a_file_goes_to_the_workers_as_its_values(processes, tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("Factorials\nnote,n,f\n" + "".join(f"text,{x},{y}\n" for x, y in FACTORIAL))
    search = solving(path, inputs=["n"], strict=True)
    assert search(executor=processes) == search()


def die_once(marker, task, **keywords):
    """Has the process killed in the middle of the task, unless that has happened before."""
    if marker.exists():
        return task(**keywords)
    marker.touch()
    threading.Timer(0.01, os.kill, [os.getpid(), signal.SIGKILL]).start()
    while True:
        task(**keywords)


class Deadly(Executor):
    """Its tenth task kills the worker that first runs it."""

    def __init__(self, pool, marker):
        self.pool, self.marker, self.tasks = pool, marker, 0

    def submit(self, task, **keywords):
        self.tasks += 1
        arguments = (die_once, self.marker, task) if self.tasks == 10 else (task,)
        return self.pool.submit(*arguments, **keywords)


@pytest.mark.parametrize("name", ["strict", "mine"])
def test_a_dask_worker_may_die(name, client, tmp_path):
    client.wait_for_workers(len(client.cluster.workers))
    before = set(client.run(os.getpid).values())
    deadly = Deadly(client.get_executor(pure=False), tmp_path / "died")
    assert SEARCHES[name](executor=deadly, shards=2) == SEARCHES[name]()
    client.wait_for_workers(len(before))
    assert len(before - set(client.run(os.getpid).values())) == 1


def test_a_checkpoint_outlives_a_broken_pool(tmp_path, threads):
    search, path = SEARCHES["strict"], tmp_path / "checkpoint"
    with process_pool() as pool, pytest.raises(BrokenProcessPool):
        search(executor=Deadly(pool, tmp_path / "died"), shards=2, checkpoint=path)
    resumed, fresh = Deadly(threads, tmp_path / "died"), Deadly(threads, tmp_path / "died")
    assert search(executor=resumed, shards=2, checkpoint=path) == search(executor=fresh, shards=2) == search()
    assert resumed.tasks < fresh.tasks


def test_the_time_limit_reports_the_phases_that_were_done(threads):
    report = solve(NOISE, executor=threads, time=1)
    assert report.status == "time_limit" and report.phase > 0 and report.candidates > 0


class Stalled(Executor):
    """A cluster that never gets a worker."""

    def __init__(self, on_submit=lambda: None):
        self.futures, self.on_submit = [], on_submit

    def submit(self, task, **keywords):
        self.futures.append(Future())
        self.on_submit()
        return self.futures[-1]


def test_a_stalled_cluster_can_be_left():
    cancel = threading.Event()
    timed, cancelled = Stalled(), Stalled(cancel.set)
    signalled = Stalled(lambda: threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start())
    assert solve(NOISE, executor=timed, time=0.5).status == "time_limit"
    assert solve(NOISE, executor=cancelled, cancel=cancel, time=math.inf).status == "interrupted"
    with pytest.raises(KeyboardInterrupt):
        solve(NOISE, executor=signalled, shards=1, time=math.inf)
    assert all(future.cancelled() for pool in (timed, cancelled, signalled) for future in pool.futures)


def test_a_quick_search_sends_no_task(monkeypatch):
    monkeypatch.setattr(_cluster, "WARM_UP_SECONDS", math.inf)
    pool = Stalled()
    assert solve(FACTORIAL, executor=pool).status == "found" and not pool.futures
