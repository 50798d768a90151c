"""`solve`, and what it reports."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Unpack

from . import _native
from ._cluster import DaskClient, search_on
from ._data import Examples, Integers, Path, maps_inputs, ordered, table
from ._program import Program
from ._search import Effort, Fields, Options, settings


@dataclass(frozen=True, kw_only=True)
class NearMiss:
    """A program that is wrong on a row or two, and so may have found a typo."""

    program: Program
    bits: float
    lines: list[int]
    """The lines of the file, or else the rows counted from 1."""
    expected: list[int | None]


@dataclass(frozen=True, kw_only=True)
class Rival:
    """Another solution. On these `inputs`, the answer and it give these two `outputs`."""

    program: Program
    bits: float
    inputs: list[int]
    outputs: list[int]


@dataclass(frozen=True, kw_only=True)
class Marks:
    """How the answer does on held-back rows. `lines` and `expected` are of those that it gets wrong."""

    rows: int
    right: int
    score: int | None
    lines: list[int]
    expected: list[int | None]


@dataclass(frozen=True, kw_only=True)
class Report(Effort):
    """The fields of `levin solve --json`. From `program` to `score`, they are `None` if nothing was found."""

    program: Program | None
    length: int | None
    bits: float | None
    steps: int | None
    kt: float | None
    explained_bits: float | None
    support: float | None
    """The bits that it explains less those that it costs. Below some 10, it may fit by luck."""
    first_in_order: bool | None
    score: int | None
    inputs: list[str]
    target: str | None
    outputs: list[int | None] | None
    """The output on each row, if there is a condition or a row whose output was left open."""
    near_miss: NearMiss | None
    rivals: list[Rival]
    test: Marks | None


def solve(
    examples: Examples | None = None,
    outputs: Integers | None = None,
    *,
    inputs: Sequence[str] | None = None,
    target: str | None = None,
    check: str | Callable[..., object] | None = None,
    distinct: bool = False,
    maximize: str | None = None,
    minimize: str | None = None,
    template: str | None = None,
    whole_domain: bool = False,
    test: Examples | None = None,
    count: int = 1,
    output: Integers | None = None,
    text: str | bytes | None = None,
    prefix: bool = False,
    checkpoint: Path | None = None,
    executor: Executor | DaskClient | None = None,
    shards: int | None = None,
    **options: Unpack[Options],
) -> Report:
    """Finds a program that fits the `examples`, or that prints an `output` or a `text`.

    The last column of the examples is the output, unless `outputs` adds one or `target` names one.
    `check` is an expression or a pure function `check(*inputs, out)`. The other keywords are the flags
    of `levin solve`. The machine is `int` for examples and else `bf`, and the time limit is 60 s.
    """
    if sum(task is not None for task in (examples, output, text)) != 1:
        raise TypeError("solve takes exactly one of `examples`, `output` and `text`")
    if maximize is not None and minimize is not None:
        raise TypeError("solve takes `maximize` or `minimize`, and not both")
    question: Fields = {
        "inputs": inputs,
        "target": target,
        "check": check,
        "distinct": distinct,
        "maximize": maximize,
        "minimize": minimize,
        "template": template,
        "whole_domain": whole_domain,
        "test": None if test is None else table(test),
    }
    if examples is None:
        for name, value in (question | {"outputs": outputs}).items():
            if value is not None and value is not False:
                raise TypeError(f"`{name}` needs `examples`")
        values = text.encode() if isinstance(text, str) else text
        question = {"output": list(ordered(output) if values is None else values), "prefix": prefix}
    elif prefix:
        raise TypeError("`prefix` needs `output` or `text`")
    else:
        has_outputs = outputs is not None or maps_inputs(examples)
        question |= {"table": table(examples, outputs), "ends_with_target": has_outputs}
    machine, keywords = settings(options, "bf" if examples is None else "int", 60, checkpoint)
    search = partial(_native.solve, question, machine)
    return _report(search_on(executor, shards, search, keywords | {"count": count}), machine)


def _report(fields: Fields, machine: _native.Machine) -> Report:
    def with_program(part: Fields) -> Fields:
        program = part["program"] and Program._found(part["program"], machine, fields["inputs"] or None)
        return part | {"program": program}

    fields["near_miss"] = fields["near_miss"] and NearMiss(**with_program(fields["near_miss"]))
    fields["rivals"] = [Rival(**with_program(rival)) for rival in fields["rivals"]]
    fields["test"] = fields["test"] and Marks(**fields["test"])
    return Report(**with_program(fields))
