"""What all searches share: their options, and the account of how far they went."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

from ._data import Integers, Path
from ._native import Checkpoint, Machine, Prior

Backend: TypeAlias = Literal["jit", "interpreter", "both"]
Fields: TypeAlias = dict[str, Any]
"""What goes to the native module, or comes from it, by name."""

_BUILT_IN_MACHINES = frozenset(Machine.built_in_names())
_built_in_machine = cache(Machine.open)


class Flag(Protocol):
    """Such as a `threading.Event`."""

    def is_set(self) -> bool: ...


class Options(TypedDict, total=False):
    """The keywords of every search. All but `cancel` are the command's flags, and `None` is the default."""

    machine: Machine | Path | None
    only: Sequence[str] | None
    without: Sequence[str] | None
    constants: Integers | None
    prior: Prior | Path | None
    time: float | None
    """In seconds; `math.inf` is no limit, and so is the default if there is a `max_phase`."""
    max_phase: int | None
    max_length: int | None
    c: int | None
    min_steps: int | None
    strict: bool | None
    no_prune: bool | None
    threads: int | None
    memory: int | str | None
    backend: Backend | None
    compile_after: int | None
    cancel: Flag | None
    """Once it is set, the search returns what it has, as `interrupted`."""


@dataclass(frozen=True, kw_only=True)
class Effort:
    """How far a search went."""

    status: Literal["found", "time_limit", "phase_limit", "interrupted"]
    phase: int
    """K of the solving phase, or else of the last one that was finished."""
    candidates: int
    seconds: float
    fallback: str | None
    """Why the interpreter stood in for the JIT, if it did."""


def open_machine(machine: Machine | Path) -> Machine:
    if isinstance(machine, Machine):
        return machine
    return _built_in_machine(machine) if machine in _BUILT_IN_MACHINES else Machine.open(machine)


def settings(
    options: Options, machine: str, seconds: float | None, checkpoint: Path | None = None
) -> tuple[Machine, Fields]:
    """The last two arguments of a native search, whose own defaults are `machine` and `seconds`."""
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    keywords: Fields = {name: value for name, value in options.items() if value is not None}
    if seconds is not None and "max_phase" not in keywords:
        keywords.setdefault("time", seconds)
    if "prior" in keywords and not isinstance(keywords["prior"], Prior):
        keywords["prior"] = Prior.open(keywords["prior"])
    if checkpoint is not None:
        keywords["checkpoint"] = Checkpoint.open(checkpoint)
    return open_machine(keywords.pop("machine", machine)), keywords
