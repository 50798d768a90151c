"""Run levin on a task, and judge the Python that it emits."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import measure
from outcome import Outcome, Status
from suite import Task

GRACE_SECONDS = 5
"""How long past its own time limit levin may run before it is taken to hang."""


@dataclass(frozen=True)
class Levin:
    binary: str
    seconds: float
    threads: int
    check_seconds: float
    flags: Sequence[str]

    def solve(self, task: Task) -> Outcome:
        run = measure(self.command(task), self.seconds + GRACE_SECONDS)

        def outcome(status: Status, program: str = "", bits: float | None = None) -> Outcome:
            return Outcome(status, run.seconds, run.megabytes, program, bits)

        if run.exit_code is None:
            return outcome(Status.ERROR, "ran past its time limit, and was killed")
        if run.exit_code not in (0, 1):
            return outcome(Status.ERROR, run.complaint)
        try:
            answer = json.loads(run.stdout)
        except json.JSONDecodeError:
            return outcome(Status.ERROR, f"printed no JSON: {run.complaint}")
        if answer["status"] != "found":
            return outcome(Status.TIMEOUT)
        status, note = self.check(answer.get("code"), task)
        return outcome(status, answer["program"] + (note and f"  ({note})"), answer["bits"])

    def command(self, task: Task) -> list[str]:
        command = [self.binary, "solve", str(task.train), "--json", "--emit", "python"]
        command += ["--time", str(self.seconds), "--threads", str(self.threads)]
        if task.family == "bits" and not any(flag.split("=")[0] == "--machine" for flag in self.flags):
            command += ["--machine", "bits32"]
        return [*command, *self.flags]

    def check(self, code: str | None, task: Task) -> tuple[Status, str]:
        """The verdict on the test rows, and the reason if there could be none."""
        if not code:
            return Status.ERROR, "no code was emitted"
        with TemporaryDirectory() as folder:
            source = Path(folder, "emitted.py")
            source.write_text(code, encoding="utf-8")
            checker = Path(__file__).with_name("check.py")
            run = measure([sys.executable, str(checker), str(source), str(task.test)], self.check_seconds)
        if run.exit_code is None:
            return Status.TOO_SLOW, ""
        if run.exit_code:
            return Status.ERROR, run.complaint
        return Status(run.stdout.strip()), ""
