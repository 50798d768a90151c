"""Pose a table as a SyGuS problem over bit-vectors, and evaluate the term that a solver answers with."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TypeAlias

from suite import INPUT_NAMES, Row

Term: TypeAlias = "str | list[Term]"


@dataclass(frozen=True)
class Theory:
    width: int
    constants: Sequence[int]
    binary: Sequence[str]
    comparisons: Sequence[str]

    def literal(self, value: int) -> str:
        return f"(_ bv{value % 2**self.width} {self.width})"

    def problem(self, rows: Sequence[Row], *, branches: bool) -> str:
        """With `branches` the grammar has if-then-else. Without, a comparison is worth 0 or 1."""
        sort = f"(_ BitVec {self.width})"
        names = INPUT_NAMES[: len(rows[0]) - 1]
        conditions = [f"({name} Word Word)" for name in self.comparisons]
        word = [*names, *map(self.literal, self.constants), "(bvnot Word)", "(bvneg Word)"]
        word += (f"({name} Word Word)" for name in self.binary)
        rules = [("Word", sort, word)]
        if branches:
            word.append("(ite Test Word Word)")
            rules.append(("Test", "Bool", conditions))
        else:
            word += (f"(ite {condition} {self.literal(1)} {self.literal(0)})" for condition in conditions)
        signature: Term = [[name, sort] for name in names]
        declarations: Term = [[symbol, kind] for symbol, kind, _ in rules]
        grammar: Term = [[symbol, kind, [*choices]] for symbol, kind, choices in rules]
        script: list[Term] = [["set-logic", "BV"], ["synth-fun", "f", signature, sort, declarations, grammar]]
        for *inputs, output in rows:
            script.append(["constraint", ["=", ["f", *map(self.literal, inputs)], self.literal(output)]])
        script.append(["check-synth"])
        return "\n".join(map(show, script))

    def fits(self, term: Term, rows: Sequence[Row]) -> bool:
        """Whether the term gives every output, by the rules of SMT-LIB."""
        size = 1 << self.width

        def signed(value: int) -> int:
            return value - size if 2 * value >= size else value

        def signed_quotient(a: int, b: int) -> int:
            magnitude = abs(a) // abs(b) if b else -1
            return magnitude if (a < 0) == (b < 0) else -magnitude

        unary: dict[str, Callable[[int], int]] = {"bvnot": operator.invert, "bvneg": operator.neg}
        binary: dict[str, Callable[[int, int], int]] = {
            "bvadd": operator.add,
            "bvsub": operator.sub,
            "bvmul": operator.mul,
            "bvand": operator.and_,
            "bvor": operator.or_,
            "bvxor": operator.xor,
            "bvudiv": lambda a, b: a // b if b else -1,
            "bvurem": lambda a, b: a % b if b else a,
            "bvsdiv": lambda a, b: signed_quotient(signed(a), signed(b)),
            "bvsmod": lambda a, b: signed(a) % signed(b) if b else a,
            "bvshl": lambda a, b: a << min(b, self.width),
            "bvlshr": operator.rshift,
            "bvashr": lambda a, b: signed(a) >> b,
            "=": operator.eq,
            "bvult": operator.lt,
            "bvule": operator.le,
            "bvslt": lambda a, b: signed(a) < signed(b),
            "bvsle": lambda a, b: signed(a) <= signed(b),
        }

        def value(term: Term, row: Row) -> int:
            match term:
                case str():
                    return (int(term) if term.isdecimal() else row[INPUT_NAMES.index(term)]) % size
                case ["ite", condition, yes, no]:
                    return value(yes if value(condition, row) else no, row)
                case [str(name), operand] if name in unary:
                    return unary[name](value(operand, row)) % size
                case [str(name), *operands] if name in binary:
                    return reduce(binary[name], (value(operand, row) for operand in operands)) % size
            raise ValueError(f"cannot evaluate {show(term)}")

        return all(value(term, row) == row[-1] % size for row in rows)


THEORIES = {
    "bits": Theory(
        32,
        (0, 1, 2, 4, 8, 16, 31),
        (
            "bvadd",
            "bvsub",
            "bvmul",
            "bvudiv",
            "bvurem",
            "bvand",
            "bvor",
            "bvxor",
            "bvshl",
            "bvlshr",
            "bvashr",
        ),
        ("=", "bvult", "bvule"),
    ),
    "formula": Theory(
        64,
        range(11),
        ("bvadd", "bvsub", "bvmul", "bvsdiv", "bvsmod", "bvand", "bvor", "bvxor", "bvshl", "bvashr"),
        ("=", "bvslt", "bvsle"),
    ),
}


def show(term: Term) -> str:
    return term if isinstance(term, str) else f"({' '.join(map(show, term))})"


def parse_answer(text: str) -> Term:
    """The body of the function that a solver printed, with its literals in decimal."""

    def items(tokens: Iterator[str]) -> list[Term]:
        found: list[Term] = []
        for token in tokens:
            if token == ")":
                break
            if token == "(":
                found.append(items(tokens))
            else:
                found.append(str(int("0" + token[1:], 0)) if token.startswith("#") else token)
        return found

    match items(iter(re.findall(r"[()]|[^()\s]+", text))):
        case [[["define-fun", "f", _, _, body]]]:
            return body
    raise ValueError(f"no function in the answer: {' '.join(text.split())}")
