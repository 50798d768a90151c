import doctest

import levin_jit


def test_the_manual_is_true():
    failed, attempted = doctest.testfile("docs/python.md", module_relative=False, encoding="utf-8")
    assert attempted and not failed


def test_the_docstring_is_true():
    failed, attempted = doctest.testmod(levin_jit)
    assert attempted and not failed
