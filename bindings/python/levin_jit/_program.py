"""Programs: calling, running and printing them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

from . import _native
from ._data import Integers, Path, ordered
from ._native import InputError, Machine
from ._search import Backend, open_machine

RunStatus: TypeAlias = Literal["halted", "fault", "out_of_steps"]


class Fault(ArithmeticError):
    """A program that was called has no value: it divided by zero, say."""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What a run did."""

    status: RunStatus
    output: list[int]
    """The values printed, then the value left on the stack."""
    steps: int
    fallback: str | None


class Program:
    """A program of some machine, as a function of its `inputs`. `str` gives its readable form."""

    def __init__(self, text: str, machine: Machine | Path = "int", inputs: Sequence[str] | None = None):
        if isinstance(inputs, str):
            raise TypeError(f"inputs must be a list of names, not {inputs!r}")
        machine = open_machine(machine)
        self._hold(_native.Program(text, machine), machine, inputs)

    @classmethod
    def _found(cls, parsed: _native.Program, machine: Machine, inputs: Sequence[str] | None) -> Self:
        """The programs of one search share their machine, whereas each that is parsed has a copy."""
        program = cls.__new__(cls)
        program._hold(parsed, machine, inputs)
        return program

    def _hold(self, parsed: _native.Program, machine: Machine, inputs: Sequence[str] | None) -> None:
        needed = parsed.inputs()
        self._parsed, self.machine, self.inputs = parsed, machine, tuple(needed if inputs is None else inputs)
        if len(self.inputs) < len(needed):
            raise InputError(f"the program reads {len(needed)} input(s), but {len(self.inputs)} are named")

    @property
    def text(self) -> str:
        """Its instructions, as `levin run` takes them."""
        return str(self._parsed)

    def emit(self, language: Literal["python", "rust", "c"] = "python") -> str:
        """The source of a standalone function `f`."""
        return self._parsed.emit(language, self.inputs)

    def __call__(self, *arguments: Any) -> Any:
        """Its value: an `int`, an array if the arguments are arrays, or the list of what it prints.

        On an `i64` machine, integers grow beyond 64 bits where they need to. A fault raises `Fault`.
        """
        value = self._compiled.call(arguments)
        return self._call_slowly(arguments) if value is None else value

    @cached_property
    def _compiled(self) -> _native.Function:
        return self._parsed.compile(len(self.inputs))

    def _call_slowly(self, arguments: tuple[Any, ...]) -> Any:
        if self.machine.prints:
            return self._output(arguments)
        if len(arguments) != len(self.inputs):
            names = ", ".join(self.inputs)
            raise TypeError(f"the program takes the arguments ({names}), but got {len(arguments)}")
        if any(getattr(argument, "ndim", 0) for argument in arguments):
            return self._call_on_arrays(arguments)
        return self._output(arguments)[-1]

    def _output(self, arguments: tuple[Any, ...]) -> list[int]:
        has_big = self.machine.word == "i64" and not self.machine.prints
        is_big = has_big and any(isinstance(each, int) and not -(2**63) <= each < 2**63 for each in arguments)
        outcome = run(self, arguments, big=is_big)
        if outcome.status == "fault" and has_big and not is_big:
            outcome = run(self, arguments, big=True)
        if outcome.status != "halted":
            raise Fault(f"`{self.text}` faults on ({', '.join(map(str, arguments))})")
        return outcome.output

    def _call_on_arrays(self, arguments: tuple[Any, ...]) -> Any:
        import numpy as np

        columns = np.broadcast_arrays(*arguments)
        word = np.dtype(np.uint64 if self.machine.word == "u64" else np.int64)

        def fits(column: Any) -> bool:
            is_integer = column.dtype.kind in "iu"
            return np.can_cast(column.dtype, word) or is_integer and not (column.astype(np.int64) < 0).any()

        left: Sequence[int]
        if all(map(fits, columns)):
            rows = np.stack(columns, axis=-1, dtype=word, casting="unsafe")
            words, left = self._compiled.map(rows.reshape(-1).view(np.int64))
            values = np.frombuffer(words, word)
        else:
            values, left = np.empty(columns[0].size, word), range(columns[0].size)
        late = [self(*(column.item(row) for column in columns)) for row in left]
        try:
            values[left] = late
        except OverflowError:
            values = values.astype(object)
            values[left] = late
        return values.reshape(columns[0].shape)

    def _identity(self) -> tuple[str, str, tuple[str, ...]]:
        return self.text, self.machine.source, self.inputs

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Program) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (self.text, self.machine, self.inputs)

    def __str__(self) -> str:
        return self._parsed.readable(self.inputs).rstrip()

    def __repr__(self) -> str:
        return f"Program({self.text!r}, {self.machine.name!r}, {self.inputs!r})"


def run(
    program: Program | str,
    args: Integers = (),
    *,
    machine: Machine | Path | None = None,
    max_steps: int | None = None,
    big: bool = False,
    backend: Backend | None = None,
    compile_after: int | None = None,
) -> Outcome:
    """Runs a program exactly as its machine does. A fault is a status here, and not an exception.

    `args` are its inputs and its input stream. The machine is the program's own, or `int` for a text.
    `big` runs an `i64` machine on integers of up to 16,384 bits.
    """
    if not isinstance(program, Program):
        program = Program(program, machine or "int")
    elif machine is not None:
        program = Program(program.text, machine)
    return Outcome(**program._parsed.run(ordered(args), big, max_steps, backend, compile_after))
