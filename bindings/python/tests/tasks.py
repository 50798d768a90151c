"""Tasks that several tests share."""

import math
import random

FACTORIAL = [(n, math.factorial(n)) for n in range(7)]
FACTORIAL_TEXT = "1 x times i mul end"
NOISE = [(n, random.Random(n).getrandbits(40)) for n in range(30)]
"""No search solves it."""
