"""Universal program search: the simplest fast program that fits your examples.

>>> solve([(3, 6), (4, 24), (5, 120), (6, 720)]).program(10)
3628800
"""

from ._induction import (
    Bounds,
    Complexity,
    Contribution,
    Estimate,
    Forecast,
    Prediction,
    Sample,
    Typo,
    complexity,
    predict,
    probability,
    sample,
)
from ._learning import Attempt, Learned, Match, Mined, learn, mine
from ._native import VERSION as __version__
from ._native import InputError, Machine, Prior
from ._program import Fault, Outcome, Program, run
from ._search import Effort, Options
from ._solve import Marks, NearMiss, Report, Rival, solve

__all__ = [
    "Attempt",
    "Bounds",
    "Complexity",
    "Contribution",
    "Effort",
    "Estimate",
    "Fault",
    "Forecast",
    "InputError",
    "Learned",
    "Machine",
    "Marks",
    "Match",
    "Mined",
    "NearMiss",
    "Options",
    "Outcome",
    "Prediction",
    "Prior",
    "Program",
    "Report",
    "Rival",
    "Sample",
    "Typo",
    "__version__",
    "complexity",
    "learn",
    "mine",
    "predict",
    "probability",
    "run",
    "sample",
    "solve",
]
