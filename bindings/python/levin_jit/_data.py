"""The forms in which data may come. NumPy and pandas are known by their methods, and not imported."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, TypeAlias

from ._native import InputError, Table

Path: TypeAlias = str | PathLike[str]
Integers: TypeAlias = Iterable[Any]
"""Integers, or floats that hold them exactly: a list, a range, an array and so on."""
Examples: TypeAlias = Path | Mapping[Any, Any] | Iterable[Any]
"""A file, rows, a data frame, a mapping of names to columns, or one of inputs to outputs."""


def is_path(source: object) -> bool:
    return isinstance(source, str | PathLike)


def ordered(values: Any) -> Any:
    """Values that come one after another, or the text or the file that holds them."""
    if isinstance(values, Mapping | set | frozenset):
        raise TypeError(f"a {type(values).__name__} is no list of values; give them in their order")
    if isinstance(values, int | float):
        raise TypeError(f"a list of values is needed, as in [{values}]")
    return _plain(values)


def maps_inputs(examples: Any) -> bool:
    """Whether the examples map inputs to outputs, and not names to columns."""
    return isinstance(examples, Mapping) and not all(isinstance(key, str) for key in examples)


def _plain(values: Any) -> Any:
    """An array as lists, which are far quicker to read than its scalars."""
    if str(getattr(values, "dtype", "")).lower() in ("float16", "float32"):
        # Only their own scalars tell that these floats are rounded sooner.
        return values.__array__()
    return values.tolist() if hasattr(values, "tolist") else values


def table(examples: Any, outputs: Integers | None = None) -> Table:
    """The examples, with any `outputs` as one more column."""
    if is_path(examples):
        if outputs is not None:
            raise TypeError("a file holds its own outputs; choose their column with `target`")
        return Table.open(examples)
    rows, names = _rows(examples)
    if outputs is not None:
        rows = [(*row, output) for row, output in _side_by_side([rows, outputs])]
    return Table(rows, names)


def _rows(examples: Any) -> tuple[Iterable[Any], list[str]]:
    if not hasattr(examples, "items") or hasattr(examples, "tolist"):
        return map(_row, _plain(examples)), []
    pairs = list(examples.items())
    is_named = all(isinstance(key, str) for key, _ in pairs)
    if is_named or hasattr(examples, "columns"):
        return _side_by_side([column for _, column in pairs]), [name for name, _ in pairs if is_named]
    return [(*_row(inputs), output) for inputs, output in pairs], []


def _row(inputs: Any) -> Any:
    if type(inputs) in (list, tuple):
        return inputs
    return ordered(inputs) if hasattr(inputs, "__iter__") else (inputs,)


def _side_by_side(columns: Iterable[Iterable[Any]]) -> Iterable[tuple[Any, ...]]:
    lists = [list(ordered(column)) for column in columns]
    lengths = [len(column) for column in lists]
    if len(set(lengths)) > 1:
        raise InputError(f"the columns must be equally long, but their lengths are {lengths}")
    return zip(*lists, strict=True)
