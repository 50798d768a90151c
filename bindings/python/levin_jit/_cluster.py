"""A search on an executor: each phase goes out as shards, and their checkpoints are merged."""

import math
import os
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, Executor, wait
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import Any, Protocol, TypeAlias, runtime_checkable

from ._native import Checkpoint, InputError
from ._search import Fields, Flag

WARM_UP_SECONDS = 0.25
"""The early phases are over sooner than tasks could be sent."""
GRACE_SECONDS = 0.25
"""A task that stops at the time limit has so long to come back."""
POLL_SECONDS = 0.05

Search: TypeAlias = Callable[[Fields], Fields]
"""A native search that lacks only its keywords. It can be pickled."""


@runtime_checkable
class DaskClient(Protocol):
    """A `distributed.Client`."""

    def get_executor(self, **kwargs: Any) -> Any: ...
    def nthreads(self) -> Any: ...


@dataclass
class _Alarm:
    """A flag that is set at some time, or when the user's is."""

    moment: float
    cancel: Flag | None

    def is_set(self) -> bool:
        return monotonic() >= self.moment or self.cancel is not None and self.cancel.is_set()


def search_on(
    executor: Executor | DaskClient | None, shards: int | None, search: Search, keywords: Fields
) -> Fields:
    """What `search(keywords)` gives, with the help of the executor if there is one."""
    if executor is None:
        if shards is not None:
            raise TypeError("`shards` needs an `executor`")
        return search(keywords)
    if shards is not None and not (isinstance(shards, int) and shards >= 1):
        raise InputError(f"shards must be a whole number of at least 1, not {shards!r}")
    if isinstance(executor, DaskClient):
        pool, count_workers = executor.get_executor(pure=False), partial(_count_threads, executor)
    elif hasattr(executor, "submit"):
        pool, count_workers = executor, partial(os.cpu_count)
    else:
        raise TypeError(f"executor must be a concurrent.futures.Executor or a Dask client, not {executor!r}")

    start, keywords = monotonic(), {"checkpoint": Checkpoint()} | keywords
    checkpoint, cancel = keywords["checkpoint"], keywords.get("cancel")
    # A time limit would not do here: a search that it ends passes off its best so far as found.
    fields = search(keywords | {"cancel": _Alarm(start + WARM_UP_SECONDS, cancel)})
    deadline = start + keywords.get("time", math.inf)

    def time_left() -> Fields:
        return {"time": max(deadline - monotonic(), 0)}

    remote = {"threads": 1} | keywords | {"new_phases": 1}
    for local_only in ("checkpoint", "cancel"):
        remote.pop(local_only, None)
    if fields["status"] == "interrupted":
        while (fields := search(keywords | time_left() | {"new_phases": 0}))["status"] == "paused":
            task = partial(_run_shard, search, remote | time_left(), str(checkpoint))
            alarm = _Alarm(deadline + GRACE_SECONDS, cancel)
            checkpoint.merge(_run_shards(pool, task, shards or count_workers() or 1, alarm))
    return fields | {"seconds": monotonic() - start}


def _count_threads(client: DaskClient) -> int | None:
    return int(sum(client.nthreads().values()))


def _run_shards(pool: Executor, task: Callable[..., str], count: int, alarm: _Alarm) -> list[str]:
    """The checkpoint of each shard. One that is not back by the alarm counts as having done nothing."""
    shards = [(number, count) for number in range(1, count + 1)]
    futures = []
    try:
        for shard in shards:
            futures.append(pool.submit(task, shard=shard))
        pending = set(futures)
        while pending and not alarm.is_set():
            done, pending = wait(pending, POLL_SECONDS, FIRST_EXCEPTION)
            for future in done:
                future.result()
        return [
            future.result() if future.done() else task(shard=shard, time=0)
            for shard, future in zip(shards, futures, strict=True)
        ]
    finally:
        for future in futures:
            future.cancel()


def _run_shard(search: Search, keywords: Fields, text: str, **changes: Any) -> str:
    checkpoint = Checkpoint(text)
    search(keywords | changes | {"checkpoint": checkpoint})
    return str(checkpoint)
