"""The functions behind the held-out tasks, and where their inputs come from.

A model chose them as jobs that a user might bring, without trying them on levin first. Whoever tunes the
search should leave this file unread.
"""

import calendar
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from random import Random

from suite import Row

Source = Callable[[Random], Row]
ONES = 2**32 - 1


@dataclass(frozen=True)
class Recipe:
    family: str
    name: str
    about: str
    function: Callable[..., int]
    source: Source
    always: Sequence[Row] = ()
    """Inputs that a user would be sure to list."""
    test_source: Source | None = None
    rows: int = 24
    yes_no: bool = False
    """Half of the rows of each table then have each answer."""


bits = partial(Recipe, "bits")
formula = partial(Recipe, "formula")
loop = partial(Recipe, "loop")


# Sources of inputs


def each(*values: int) -> list[Row]:
    return [(value,) for value in values]


def between(low: int, high: int, inputs: int = 1) -> Source:
    return lambda rng: tuple(rng.randint(low, high) for _ in range(inputs))


def join(*sources: Source) -> Source:
    return lambda rng: tuple(value for source in sources for value in source(rng))


def up_to_digits(most: int) -> Source:
    return lambda rng: (rng.randrange(1, 10 ** rng.randint(1, most)),)


def words(inputs: int = 1) -> Source:
    """Mostly full words, and one in four with its top bits clear."""

    def width(rng: Random) -> int:
        return rng.randint(1, 31) if rng.random() < 0.25 else 32

    return lambda rng: tuple(rng.getrandbits(width(rng)) for _ in range(inputs))


def near_subset(rng: Random) -> Row:
    flags = rng.getrandbits(rng.choice((8, 16, 32)))
    stray = rng.getrandbits(1) << rng.randrange(max(1, flags.bit_length()))
    return flags, flags & rng.getrandbits(32) | stray


def sparse_bytes(rng: Random) -> Row:
    choices = (rng.choice((0, 1, 128, *rng.choices(range(256), k=4))) for _ in range(4))
    return (int.from_bytes(bytes(choices), "big"),)


def two_intervals(rng: Random) -> Row:
    first, second = rng.randint(0, 100), rng.randint(0, 100)
    return first, first + rng.randint(1, 90), second, second + rng.randint(1, 90)


def near_palindrome(rng: Random) -> Row:
    half = str(rng.randrange(1, 10 ** rng.randint(1, 4)))
    text = list(half + half[::-1][rng.randint(0, 1) :])
    if rng.random() < 0.5:
        text[rng.randrange(len(text))] = str(rng.randint(1, 9))
    return (int("".join(text)),)


# Functions too long for the list


def xorshift(state: int) -> int:
    state ^= state << 13 & ONES
    state ^= state >> 17
    return state ^ state << 5 & ONES


def in_base(n: int, base: int) -> list[int]:
    """The digits, lowest first."""
    found = []
    while n:
        n, digit = divmod(n, base)
        found.append(digit)
    return found


@cache
def jacobsthal(n: int) -> int:
    return n if n < 2 else jacobsthal(n - 1) + 2 * jacobsthal(n - 2)


@cache
def padovan(n: int) -> int:
    return 1 if n < 3 else padovan(n - 2) + padovan(n - 3)


@cache
def motzkin(n: int) -> int:
    return 1 if n < 2 else ((2 * n + 1) * motzkin(n - 1) + (3 * n - 3) * motzkin(n - 2)) // (n + 2)


@cache
def involutions(n: int) -> int:
    return 1 if n < 2 else involutions(n - 1) + (n - 1) * involutions(n - 2)


def balance(deposit: int, years: int) -> int:
    for _ in range(years):
        deposit += deposit * 5 // 100
    return deposit


def odd_part(n: int) -> int:
    return n if n % 2 else odd_part(n // 2)


def largest_prime_factor(n: int) -> int:
    factor = 2
    while factor < n:
        if n % factor:
            factor += 1
        else:
            n //= factor
    return n


def luhn_digit(n: int) -> int:
    doubled = (digit * (2 - place % 2) for place, digit in enumerate(in_base(n, 10)))
    return -sum(value // 10 + value % 10 for value in doubled) % 10


BITS = [
    bits("clear_flags", "x without the bits of y", lambda x, y: x & ~y, words(2)),
    bits(
        "test_bit",
        "bit y of x",
        lambda x, y: x >> y & 1,
        join(words(), between(0, 31)),
        rows=48,
        yes_no=True,
    ),
    bits(
        "has_flags",
        "x has every bit of y",
        lambda x, y: x & y == y,
        near_subset,
        rows=48,
        yes_no=True,
    ),
    bits("green", "the second lowest byte", lambda x: x >> 8 & 255, words()),
    bits("page_start", "x down to a multiple of 4096", lambda x: x - x % 4096, words(), each(4095, 4096)),
    bits(
        "rotate_left",
        "x rotated left by y",
        lambda x, y: (x << y | x >> 32 - y) & ONES,
        join(words(), between(1, 31)),
    ),
    bits("blend", "the bits of y where z has a 1, else of x", lambda x, y, z: x & ~z | y & z, words(3)),
    bits("majority", "the majority at each bit", lambda x, y, z: x & y | x & z | y & z, words(3)),
    bits(
        "bit_field",
        "z bits of x, from bit y up",
        lambda x, y, z: (x >> y) % 2**z,
        join(words(), between(0, 16), between(1, 15)),
    ),
    bits(
        "extend_byte",
        "the low byte, sign-extended",
        lambda x: (x % 256 - 2 * (x & 128)) & ONES,
        words(),
        each(0, 127, 128, 255),
    ),
    bits(
        "saturating_add",
        "x + y, or all ones on overflow",
        lambda x, y: min(x + y, ONES),
        words(2),
        [(0, 0), (ONES, 1), (ONES - 2, 1), (2**31, 2**31)],
    ),
    bits(
        "byte_swap", "the bytes reversed", lambda x: int.from_bytes(x.to_bytes(4, "big"), "little"), words()
    ),
    bits(
        "has_zero_byte",
        "some byte is 0",
        lambda x: 0 in x.to_bytes(4, "big"),
        sparse_bytes,
        rows=64,
        yes_no=True,
    ),
    bits("xorshift32", "one step of xorshift with 13, 17, 5", xorshift, words(), each(1)),
]

FORMULAS = [
    formula(
        "clock_seconds",
        "hours, minutes and seconds to seconds",
        lambda x, y, z: 3600 * x + 60 * y + z,
        join(between(0, 23), between(0, 59, 2)),
    ),
    formula("minute_hand", "the minutes shown after x seconds", lambda x: x // 60 % 60, between(0, 86399)),
    formula(
        "unix_hour",
        "the hour of a Unix time",
        lambda x: x // 3600 % 24,
        between(1_500_000_000, 1_900_000_000),
    ),
    formula(
        "shift_hours",
        "hours from x o'clock to the next y o'clock",
        lambda x, y: (y - x) % 24,
        between(0, 23, 2),
    ),
    formula(
        "weekday_after",
        "the weekday, 1 to 7, y days after weekday x",
        lambda x, y: (x + y - 1) % 7 + 1,
        join(between(1, 7), between(0, 365)),
        [(7, 0), (7, 1), (1, 6)],
    ),
    formula(
        "century",
        "the century of a year",
        lambda x: (x + 99) // 100,
        between(1, 2500),
        each(1, 100, 101, 1900, 2000, 2001),
    ),
    formula(
        "month_days",
        "days in month y of year x",
        lambda x, y: calendar.monthrange(x, y)[1],
        join(between(1901, 2099), between(1, 12)),
        [(2023, month) for month in range(1, 13)] + [(year, 2) for year in (1996, 2010, 2021, 2024)],
        rows=48,
    ),
    formula(
        "inches",
        "x feet and y inches in inches",
        lambda x, y: 12 * x + y,
        join(between(0, 40), between(0, 11)),
    ),
    formula(
        "nearest_second",
        "milliseconds to the nearest second",
        lambda x: (x + 500) // 1000,
        between(0, 10**6),
        each(499, 500, 1499, 1500),
    ),
    formula(
        "discount",
        "price x less y percent, rounded down",
        lambda x, y: x * (100 - y) // 100,
        join(between(100, 50000), between(0, 90)),
    ),
    formula(
        "scale_channel",
        "channel x at opacity y of 255",
        lambda x, y: x * y // 255,
        between(0, 255, 2),
        [(255, 255), (0, 255), (128, 255)],
    ),
    formula(
        "overtime_pay",
        "x hours at rate y, doubled past 40 hours",
        lambda x, y: (x + max(0, x - 40)) * y,
        join(between(10, 70), between(10, 60)),
        [(39, 20), (40, 20), (41, 20)],
    ),
    formula(
        "diagonals", "diagonals of a polygon", lambda x: x * (x - 3) // 2, between(3, 500), each(3, 4, 5)
    ),
    formula("determinant", "of the matrix x y, z w", lambda x, y, z, w: x * w - y * z, between(-50, 50, 4)),
    formula(
        "conv_length",
        "outputs of a convolution: size x, kernel y, padding z, stride w",
        lambda x, y, z, w: (x - y + 2 * z) // w + 1,
        join(between(16, 512), between(1, 11), between(0, 5), between(1, 4)),
    ),
    formula(
        "overlap",
        "the length that x..y and z..w share",
        lambda x, y, z, w: max(0, min(y, w) - max(x, z)),
        two_intervals,
        rows=32,
    ),
    formula(
        "same_colour",
        "squares x, y and z, w of a chessboard have one colour",
        lambda x, y, z, w: (x + y) % 2 == (z + w) % 2,
        between(1, 8, 4),
        rows=48,
        yes_no=True,
    ),
    formula(
        "is_triangle",
        "three lengths make a triangle",
        lambda x, y, z: 2 * max(x, y, z) < x + y + z,
        between(1, 40, 3),
        [(1, 2, 3), (9, 4, 5), (6, 13, 7), (3, 4, 5), (5, 5, 9)],
        rows=64,
        yes_no=True,
    ),
]


def terms(name: str, about: str, function: Callable[[int], int], given: int, last: int) -> Recipe:
    """The first `given` terms to search on, and the rest up to `last` to judge by."""
    return loop(name, about, function, between(0, last), each(*range(given)), rows=given)


LOOPS = [
    terms("jacobsthal", "Jacobsthal number", jacobsthal, 24, 64),
    terms("padovan", "Padovan number", padovan, 24, 150),
    terms("motzkin", "Motzkin number", motzkin, 20, 42),
    terms("involutions", "permutations that are their own inverse", involutions, 16, 30),
    terms("repunit", "the number written as x ones", lambda x: int("0" + "1" * x), 10, 19),
    loop(
        "arrangements",
        "ordered choices of y among x",
        math.perm,
        join(between(6, 20), between(0, 6)),
        test_source=join(between(9, 50), between(0, 9)),
    ),
    loop(
        "interest",
        "x after y years at 5 percent, rounded down each year",
        balance,
        join(between(100, 100_000), between(0, 30)),
        [(1000, 0), (1000, 1), (1000, 2)],
    ),
    loop(
        "binary_digits",
        "x in binary, read as decimal",
        lambda x: int(f"{x:b}"),
        between(0, 1023),
        each(0, 1, 2, 5),
        between(0, 65535),
    ),
    loop(
        "base_digit_sum",
        "the sum of the digits of x in base y",
        lambda x, y: sum(in_base(x, y)),
        join(up_to_digits(6), between(2, 16)),
    ),
    loop(
        "varint_length",
        "bytes that x takes at 7 bits a byte",
        lambda x: len(in_base(x, 128)),
        up_to_digits(15),
        each(1, 127, 128, 16383, 16384),
    ),
    loop("leading_digit", "the first decimal digit", lambda x: int(str(x)[0]), up_to_digits(9)),
    loop(
        "largest_digit", "the greatest decimal digit", lambda x: max(in_base(x, 10)), up_to_digits(6), rows=32
    ),
    loop(
        "odd_part",
        "x without its factors of 2",
        odd_part,
        lambda rng: (rng.randint(1, 999) << rng.randint(0, 8),),
    ),
    loop(
        "largest_factor",
        "the greatest prime factor",
        largest_prime_factor,
        between(2, 1000),
        each(2, 8, 9, 12),
    ),
    loop(
        "is_palindrome",
        "the decimal digits read the same backwards",
        lambda x: str(x) == str(x)[::-1],
        near_palindrome,
        rows=64,
        yes_no=True,
    ),
    loop("luhn_digit", "the check digit of a card number", luhn_digit, between(10**14, 10**15 - 1), rows=48),
]

RECIPES = BITS + FORMULAS + LOOPS
