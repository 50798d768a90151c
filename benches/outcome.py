"""What became of one tool on one task."""

from dataclasses import dataclass
from enum import Enum


class Status(Enum):
    """From best to worst. Only OK counts as solved."""

    OK = "ok"
    TOO_SLOW = "too slow to check"
    OVERFIT = "overfit"
    TIMEOUT = "timeout"
    ERROR = "error"


@dataclass(frozen=True)
class Outcome:
    status: Status
    seconds: float
    megabytes: float
    program: str = ""
    """With the status ERROR, what went wrong."""
    bits: float | None = None

    @property
    def rank(self) -> tuple[int, float]:
        """Lower is better."""
        return list(Status).index(self.status), self.seconds
