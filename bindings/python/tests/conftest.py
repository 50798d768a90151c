from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def at_root(monkeypatch):
    """The tests name files as the manual does."""
    monkeypatch.chdir(Path(__file__).parents[3])
