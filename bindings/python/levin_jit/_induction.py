"""`predict`, `probability`, `complexity` and `sample`, and what they report."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias, Unpack

from . import _native
from ._data import Integers, Path, ordered
from ._program import Program, RunStatus
from ._search import Effort, Fields, Options, settings

Values: TypeAlias = Path | Integers
"""Integers, a `str` that spells them as on the command line, or the `pathlib.Path` of a file."""


@dataclass(frozen=True, kw_only=True)
class Bounds:
    """Bounds on a probability. They may be too small for a float, but their logarithms are not."""

    lower: float
    upper: float
    exact: Fraction | None
    log2_lower: float
    log2_upper: float


@dataclass(frozen=True, kw_only=True)
class Typo:
    """A term that a prediction takes to be mistyped."""

    place: int
    given: int
    expected: int


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """A way to go on. The fields from `program` to `bits` are its likeliest account, if it has one."""

    terms: list[int]
    probability: float
    program: str | None
    readable: str | None
    offset: int | None
    starts: list[int] | None
    bits: float | None
    exceptions: list[Typo]
    bounds: Bounds | None


@dataclass(frozen=True, kw_only=True)
class Forecast(Effort):
    """The fields of `levin predict --json`."""

    predictions: list[Prediction]
    """The best first."""
    no_pattern: float


@dataclass(frozen=True, kw_only=True)
class Contribution:
    """A program that prints the string, and its share of the lower bound."""

    program: str
    probability: float
    share: float


@dataclass(frozen=True, kw_only=True)
class Estimate(Bounds, Effort):
    """The fields of `levin probability --json`. These three are filled in by `explain`."""

    programs: list[Contribution]
    ends: Bounds | None
    ends_here: Bounds | None


@dataclass(frozen=True, kw_only=True)
class Complexity(Effort):
    """The fields of `levin complexity --json`."""

    string: list[int]
    kt: float
    proved: bool
    lower_bound: float
    program: Program
    length: int
    bits: float
    steps: int


class Sample(NamedTuple):
    """A random program, and what it did."""

    program: str
    output: list[int]
    status: RunStatus
    steps: int


def predict(terms: Values, next: int | None = None, **options: Unpack[Options]) -> Forecast:
    """Predicts the `next` terms: 5, or 1 on a machine that prints. The machine is `seq`, and the limit 3 s."""
    machine, keywords = settings(options, "seq", 3)
    if next is None:
        next = 1 if machine.prints else 5
    fields = _native.predict(ordered(terms), next, machine, keywords)
    for each in fields["predictions"]:
        each["exceptions"] = [Typo(**typo) for typo in each["exceptions"]]
        each["bounds"] = _bounds(each["bounds"])
    fields["predictions"] = [Prediction(**each) for each in fields["predictions"]]
    return Forecast(**fields)


def probability(
    string: Values, given: Values = (), *, explain: int | None = None, **options: Unpack[Options]
) -> Estimate:
    """Bounds the probability that a random program prints `string` next, if it has printed `given`.

    `explain` lists so many of the likeliest programs. The machine is `bf`, and the time limit 10 s.
    """
    fields = _native.probability(ordered(string), ordered(given), explain, *settings(options, "bf", 10))
    fields["programs"] = [Contribution(**each) for each in fields["programs"]]
    fields["ends"], fields["ends_here"] = _bounds(fields["ends"]), _bounds(fields["ends_here"])
    return Estimate(**fields.pop("bounds"), **fields)


def complexity(string: Values, *, prefix: bool = False, **options: Unpack[Options]) -> Complexity:
    """Levin's complexity Kt of a string, or of starting with it. The machine is `bf`, and the limit 10 s."""
    machine, keywords = settings(options, "bf", 10)
    fields = _native.complexity(ordered(string), prefix, machine, keywords)
    fields["program"] = Program._found(fields["program"], machine, None)
    return Complexity(**fields)


def sample(
    count: int = 10, *, seed: int = 0, max_steps: int = 1000, **options: Unpack[Options]
) -> list[Sample]:
    """Draws programs from the prior and runs them. The machine is `bf`, and there is no time limit."""
    return _native.sample(count, seed, max_steps, Sample, *settings(options, "bf", None))


def _bounds(fields: Fields | None) -> Bounds | None:
    return None if fields is None else Bounds(**fields)
