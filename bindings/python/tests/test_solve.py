import math
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from levin_jit import InputError, Machine, solve
from tasks import FACTORIAL, FACTORIAL_TEXT, NOISE

XS, YS = map(list, zip(*FACTORIAL, strict=True))


@pytest.mark.parametrize(
    "arguments",
    [
        [FACTORIAL],
        [iter(FACTORIAL)],
        [dict(FACTORIAL)],
        [{(x,): y for x, y in FACTORIAL}],
        [{"n": XS, "n!": np.array(YS)}],
        [XS, YS],
        [{"y": XS}, YS],
        [range(7), list(np.array(YS, np.float32))],
        [np.array(FACTORIAL)],
        [np.array(FACTORIAL, float)],
        [np.array(XS, np.uint8)[:, None], np.array(YS)],
        [pd.DataFrame(FACTORIAL)],
        [pd.DataFrame({"n": XS}), pd.Series(YS)],
        ["examples/factorial.csv"],
        [Path("examples/factorial.csv")],
    ],
)
def test_every_form_of_examples_gives_the_same_answer(arguments):
    assert solve(*arguments).program.text == FACTORIAL_TEXT


def test_columns_are_chosen_by_name():
    report = solve({"f": YS, "noise": [7] * 7, "n": XS}, target="f", inputs=["n"])
    assert (report.inputs, report.target, report.program.inputs) == (["n"], "f", ("n",))
    assert report.program(8) == 40320


def test_held_back_rows_take_the_names_of_the_examples():
    assert solve({"n": XS, "f": YS}, test=[(7, 5040)]).test.right == 1


def test_an_answer_on_an_adjusted_machine_is_pickled():
    program = solve(XS, [60 * x for x in XS], only=["x", "mul"], constants=[60], strict=True).program
    assert pickle.loads(pickle.dumps(program))(2) == program(2) == 120


def test_rows_may_be_open_or_beyond_64_bits():
    report = solve([*FACTORIAL, (30, math.factorial(30)), (8, None)])
    assert report.outputs[-2:] == [math.factorial(30), 40320]


def test_a_limit_is_a_status():
    assert solve(NOISE, max_phase=12).status == "phase_limit"
    report = solve(NOISE, time=0.05)
    assert (report.status, report.program, report.bits) == ("time_limit", None, None)


def test_streams():
    assert solve(text="\x03").program() == solve(text=b"\x03").program() == [3]
    assert solve(output=np.array([1, 2]), prefix=True).program.machine.name == "bf"


def test_a_function_checks_as_an_expression_does():
    by_text = solve(XS, check="out > x * x + 3", strict=True)
    by_function = solve(XS, check=lambda x, out: out > x * x + 3, strict=True, test=[50, 60])
    assert by_function.program == by_text.program
    assert by_function.test.right == sum(by_text.program(x) > x * x + 3 for x in (50, 60))


def test_an_exception_in_a_check_comes_out():
    with pytest.raises(ZeroDivisionError):
        solve(XS, check=lambda x, out: 1 // 0)


def test_outputs_stay_hidden_under_a_condition():
    report = solve(XS, [2 * x for x in XS], minimize="abs(out - y)", max_phase=16)
    assert (report.inputs, report.score) == (["x"], 0)


def test_templates_and_magic_constants():
    assert solve([(x, 77 * x + 5) for x in XS], template="x * ? + ?").program(100) == 7705
    program = solve("examples/weekdays.csv", whole_domain=True, max_phase=14).program
    assert program(28525) == 0 and program(26740) == 3


def test_typos_rivals_and_held_back_rows():
    rows = [(x, x * x + (x == 9)) for x in range(20)]
    near_miss = solve(rows, max_phase=20).near_miss
    assert (near_miss.lines, near_miss.expected, near_miss.program(30)) == ([10], [81], 900)

    report = solve([(2, 4)], count=2, test=[(2, 4), (3, -1)])
    (rival,) = report.rivals
    assert [report.program(*rival.inputs), rival.program(*rival.inputs)] == rival.outputs
    assert (report.test.rows, report.test.right, report.test.lines) == (2, 1, [2])
    assert pickle.loads(pickle.dumps(report)) == report


def test_options_reach_the_search(tmp_path):
    doubles = [(x, 2 * x) for x in XS]
    assert "add" not in solve(doubles, without=["add"], strict=True).program.text
    assert solve(XS, [60] * 7, constants=[60], strict=True, prior="uniform").program.text == "60"
    assert solve(FACTORIAL, max_length=2, strict=True).program is None
    options = {"backend": "both", "threads": 1, "memory": "64MiB", "no_prune": True, "time": math.inf}
    assert solve(doubles, **options, c=None).status == "found"

    path = tmp_path / "narrow.toml"
    path.write_text(Machine.open("bits32").source)
    for machine in ("bits32", path, Machine(path.read_text())):
        assert solve(doubles, machine=machine).program(2**31 + 1) == 2


@pytest.mark.parametrize(
    ("arguments", "keywords", "kind", "message"),
    [
        ([], {}, TypeError, "exactly one of"),
        ([[]], {}, InputError, "no examples"),
        ([[(1, 2), (3,)]], {}, InputError, "example 2 has 1"),
        ([[(1, 2), (2, 2.5)]], {}, InputError, "row 2, column 2: 2.5 is not an integer"),
        ([np.array([(1, np.nan)])], {}, InputError, "row 1, column 2: nan is not"),
        ([[(1, 1.2e17)]], {}, InputError, "may have been rounded"),
        ([[(1, "2")]], {}, TypeError, "row 1, column 2: an integer is needed, not str"),
        ([[(1, 2), (1, 3)]], {}, InputError, "line 2"),
        ([[1, 2], [1]], {}, InputError, "equally long"),
        ([pd.DataFrame([(1, 2)], columns=["a", "a"])], {}, InputError, "two columns"),
        (["missing.csv"], {}, FileNotFoundError, "missing.csv"),
        ([FACTORIAL], {"target": "q"}, InputError, "no column `q`"),
        ([FACTORIAL], {"inputs": "x"}, TypeError, "inputs must be a list of names"),
        ([FACTORIAL], {"check": 1}, TypeError, "check must be an expression or a function"),
        ([FACTORIAL], {"machine": "z80"}, InputError, "z80"),
        ([FACTORIAL], {"time": -1}, InputError, "time must be a number of seconds"),
        ([FACTORIAL], {"time": math.nan}, InputError, "time must be a number of seconds"),
        ([FACTORIAL], {"threads": 0}, InputError, "threads must be"),
        ([FACTORIAL], {"max_phase": 10**6}, InputError, "max_phase must be"),
        ([FACTORIAL], {"memory": "lots"}, InputError, "memory must be"),
        ([FACTORIAL], {"cancel": True}, TypeError, "cancel must be a threading.Event"),
        ([FACTORIAL], {"timeout": 1}, TypeError, "unexpected keyword argument 'timeout'"),
        ([FACTORIAL], {"prefix": True}, TypeError, "`prefix` needs"),
        ([FACTORIAL], {"shards": 2}, TypeError, "needs an `executor`"),
        ([FACTORIAL], {"executor": 4}, TypeError, "executor must be"),
        ([], {"output": [1], "check": "out"}, TypeError, "`check` needs `examples`"),
    ],
)
def test_mistakes_are_named(arguments, keywords, kind, message):
    with pytest.raises(kind, match=re.escape(message)):
        solve(*arguments, **keywords)


@pytest.mark.parametrize("arguments", [[XS, YS], [dict(FACTORIAL)]])
@pytest.mark.parametrize("check", ["out > 0", lambda x, out: True])
def test_a_condition_may_not_ignore_the_outputs(arguments, check):
    with pytest.raises(InputError, match="ignores them"):
        solve(*arguments, check=check)


def test_a_narrow_float_is_trusted_as_far_as_it_is_exact():
    xs = np.array([3, 17, 4000, 4097], dtype=np.float32)
    assert solve(xs[:3], xs[:3] ** 2).program.text == "x x mul"
    for arguments in [xs, xs**2], [np.stack([xs, xs**2], axis=1)], [pd.DataFrame({"x": xs, "y": xs**2})]:
        with pytest.raises(InputError, match=r"row 4, column 2.*rounded"):
            solve(*arguments)


@pytest.mark.parametrize("row", [{0: 2, 1: 4}, {2, 4}])
def test_a_row_has_an_order(row):
    with pytest.raises(TypeError, match="in their order"):
        solve([row])
