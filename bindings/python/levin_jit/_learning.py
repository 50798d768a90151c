"""`learn` and `mine`, and what they report."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

from . import _native
from ._cluster import DaskClient, search_on
from ._data import Examples, Integers, Path, is_path, ordered, table
from ._native import Collection, InputError, Prior
from ._program import Program
from ._search import Effort, Options, settings


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """What came of one table."""

    task: str
    """Its key, its file, or else `table 0` and so on."""
    solved: bool
    program: Program | None
    bits: float | None
    rank: int | None
    """How many were solved before it."""
    candidates: int


@dataclass(frozen=True, kw_only=True)
class Learned(Effort):
    """The fields of `levin learn --json`, and the prior, which any search takes."""

    solved: int
    tasks: list[Attempt]
    prior: Prior


@dataclass(frozen=True, kw_only=True)
class Match:
    """A program for a sequence: `program(offset + j)` is term j."""

    id: Any
    """The name of the sequence in its file, its key in a mapping, or else its index."""
    program: Program
    offset: int
    exact: bool
    """False if what was found had to be scaled or shifted, which the program then does."""
    solved: bool
    """Whether a shortcut solved for its constants."""
    bits: float


@dataclass(frozen=True, kw_only=True)
class Mined(Effort):
    """The matches in the order of their finding, and the prior that was learned from them."""

    matches: list[Match]
    prior: Prior


def learn(
    tables: Mapping[str, Examples] | Iterable[Examples],
    *,
    rate: float | None = None,
    checkpoint: Path | None = None,
    **options: Unpack[Options],
) -> Learned:
    """Solves tables of examples, easiest first, and adapts the prior after each.

    A `rate` chooses the address rule. The machine is `int`, and the time limit 60 s in all.
    """
    if is_path(tables):
        raise TypeError("learn takes a list of tables, and not one file")
    if isinstance(tables, Mapping):
        named = [(str(name), each) for name, each in tables.items()]
    else:
        named = [(_name(each, place), each) for place, each in enumerate(tables)]
    machine, keywords = settings(options, "int", 60, checkpoint)
    fields = _native.learn(
        [(name, _named_table(name, each)) for name, each in named], rate, machine, keywords
    )
    for each in fields["tasks"]:
        inputs = each.pop("inputs")
        each["program"] = Program._found(each["program"], machine, inputs) if each["solved"] else None
    fields["tasks"] = [Attempt(**each) for each in fields["tasks"]]
    return Learned(solved=sum(attempt.solved for attempt in fields["tasks"]), **fields)


def _name(examples: Any, place: int) -> str:
    return os.fsdecode(examples) if is_path(examples) else f"table {place}"


def _named_table(name: str, examples: Examples) -> _native.Table:
    try:
        return table(examples)
    except (InputError, TypeError) as error:
        if is_path(examples):
            raise
        raise type(error)(f"{name}: {error}") from None


def mine(
    sequences: Path | Mapping[Any, Integers] | Iterable[Integers],
    *,
    checkpoint: Path | None = None,
    executor: Executor | DaskClient | None = None,
    shards: int | None = None,
    **options: Unpack[Options],
) -> Mined:
    """Seeks a program of the index for each of many sequences, in one search.

    A file is in the OEIS's `stripped` format. The machine is `seq`, and the time limit 60 s.
    """
    machine, keywords = settings(options, "seq", 60, checkpoint)
    ids: list[Any] | None = None
    if isinstance(sequences, str | os.PathLike):
        collection = Collection.open(sequences)
    else:
        pairs = list(sequences.items() if hasattr(sequences, "items") else enumerate(sequences))
        ids, collection = [key for key, _ in pairs], Collection.of(ordered(terms) for _, terms in pairs)
    fields = search_on(executor, shards, partial(_native.mine, collection, machine), keywords)
    for each in fields["matches"]:
        place = each.pop("place")
        each["id"] = each["id"] if ids is None else ids[place]
        each["program"] = Program._found(each["program"], machine, ["n"])
    fields["matches"] = [Match(**each) for each in fields["matches"]]
    return Mined(**fields)
