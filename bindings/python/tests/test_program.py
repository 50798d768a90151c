import math
import pickle

import numpy as np
import pytest
from levin_jit import Fault, InputError, Program, run
from tasks import FACTORIAL_TEXT

factorial = Program(FACTORIAL_TEXT, inputs=["n"])


def test_calls_go_beyond_64_bits():
    assert [factorial(n) for n in range(40)] == [math.factorial(n) for n in range(40)]
    assert Program("x 1 add")(-(2**100)) == 1 - 2**100
    assert factorial(np.int8(5)) == factorial(5.0) == 120


def test_a_long_call_gives_its_value():
    total = Program("0 x times i add end")
    assert total(10**7) == total(np.array([1, 10**7]))[1] == 10**7 * (10**7 + 1) // 2


def test_unsigned_words():
    increment = Program("x 1 add", "bits64")
    assert (increment(2**63), increment(2**64 - 1)) == (2**63 + 1, 0)
    assert increment(np.array([2**63, 2**64 - 1], np.uint64)).tolist() == [2**63 + 1, 0]
    for too_big in (2**32, np.array([2**32])):
        with pytest.raises(InputError):
            Program("x", "bits32")(too_big)


def test_arrays_broadcast():
    xs, ys = np.arange(6, dtype=np.int16).reshape(2, 3).T, np.array([10, 20], np.uint64)
    difference = Program("x y sub")(xs, ys)
    assert difference.dtype == np.int64 and (difference == xs - ys.astype(int)).all()
    assert factorial(np.array([3, 25])).tolist() == [6, math.factorial(25)]
    assert factorial(np.array([3.0, 4.0])).tolist() == [6, 24]
    assert Program("x 1 sub")(np.array([2**64 - 1], np.uint64)).tolist() == [2**64 - 2]
    assert factorial(np.array([], int)).shape == (0,)


def test_bad_calls():
    for divisor in (0, np.array([1, 0])):
        with pytest.raises(Fault, match=r"faults on \(1, 0\)"):
            Program("x y div")(1, divisor)
    with pytest.raises(TypeError, match=r"\(n\), but got 2"):
        factorial(1, 2)
    with pytest.raises(InputError, match="not an integer"):
        factorial(np.array([2.5]))
    with pytest.raises(InputError, match="frob"):
        Program("x frob")
    with pytest.raises(InputError, match="reads 2"):
        Program("y", inputs=["a"])


def test_it_is_pickled_and_printed():
    factorial(1)
    copy = pickle.loads(pickle.dumps(factorial))
    assert copy(5) == 120 and {copy, factorial} == {eval(repr(factorial))}
    assert "n" in str(factorial) and str(factorial) != factorial.text


def test_emitted_code_agrees():
    scope = {}
    exec(factorial.emit(), scope)  # noqa: S102
    assert scope["f"](12) == factorial(12)
    assert "fn f(n: i64)" in factorial.emit("rust")
    with pytest.raises(InputError, match="cobol"):
        factorial.emit("cobol")


@pytest.mark.parametrize("backend", ["jit", "interpreter", "both"])
def test_runs(backend):
    outcome = run(factorial, np.array([10]), backend=backend)
    assert (outcome.status, outcome.output, outcome.steps) == ("halted", [3628800], 33)
    assert run(FACTORIAL_TEXT, [30], backend=backend).status == "fault"
    assert run(FACTORIAL_TEXT, [30], big=True, backend=backend).output == [math.factorial(30)]
    assert run("+[]", machine="bf", max_steps=10**5, backend=backend).status == "out_of_steps"
    assert run(",+.,+.", b"ab", machine="bf", backend=backend).output == list(b"bc")
