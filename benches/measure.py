"""Run a command under a time limit, and measure its wall time and peak memory. Linux only.

A child's ru_maxrss starts from the memory of the process that forked it, even across exec, and any Python is
larger than a short search. So a shell forks the command and exits, and this process adopts the orphan. The
peak that wait4 reports then starts from the shell's megabyte or so.
"""

import ctypes
import os
import signal
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO

PR_SET_CHILD_SUBREAPER = 36
# The orphan waits for a line before it starts the command, which keeps the shell out of the timing.
LAUNCHER = 'exec 3<&0; (read -r go <&3 && exec "$@" 3<&-) & echo $!'


@dataclass(frozen=True)
class Run:
    exit_code: int | None
    """None if the time limit ended it, and negative if another signal did."""
    stdout: str
    stderr: str
    seconds: float
    megabytes: float

    @property
    def complaint(self) -> str:
        """One line on why the command failed."""
        lines = self.stderr.strip().splitlines()
        errors = [line for line in lines if line.startswith("error")]
        return (errors or lines or [f"exit status {self.exit_code}"])[-1]


def measure(command: Sequence[str], limit: float) -> Run:
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise OSError(ctypes.get_errno(), "cannot adopt orphaned processes")
    with TemporaryFile() as stdout, TemporaryFile() as stderr:
        gate, opener = os.pipe()
        with open(gate, "rb") as waiting, open(opener, "wb", buffering=0) as go:
            launch = ["sh", "-c", LAUNCHER, "sh", *command]
            subprocess.run(launch, stdin=waiting, stdout=stdout, stderr=stderr, check=True)
            pid = int(take(stdout))
            start = time.perf_counter()
            go.write(b"\n")
        ended = False
        try:
            ended = wait_for_exit(pid, limit)
            seconds = time.perf_counter() - start
        finally:
            if not ended:
                os.kill(pid, signal.SIGKILL)
            _, status, usage = os.wait4(pid, 0)
        exit_code = os.waitstatus_to_exitcode(status) if ended else None
        return Run(exit_code, take(stdout), take(stderr), seconds, usage.ru_maxrss / 1024)


def wait_for_exit(pid: int, limit: float) -> bool:
    """Whether the child ended in time. It is left unreaped, so that its id stays its own."""

    def expire(*_: object) -> None:
        raise TimeoutError

    previous = signal.signal(signal.SIGALRM, expire)
    try:
        try:
            signal.setitimer(signal.ITIMER_REAL, limit)
            os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except TimeoutError:
        return False
    finally:
        signal.signal(signal.SIGALRM, previous)
    return True


def take(file: IO[bytes]) -> str:
    """Empty a file that a child writes to, and return what it held."""
    descriptor = file.fileno()
    text = os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode(errors="replace")
    os.ftruncate(descriptor, 0)
    os.lseek(descriptor, 0, os.SEEK_SET)
    return text
