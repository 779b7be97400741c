"""Timing whole processes."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

THREADS = 2
ROUNDS = 3
RUNS_A_ROUND = 3


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


Job = Callable[[], Cost]


def run(command: list[str | Path], output: Path | str = os.devnull, status: int = 0) -> Cost:
    """One run, on the first two processors, so that every contender has the same."""
    processors = sorted(os.sched_getaffinity(0))[:THREADS]
    with open(output, "wb") as out:
        began = time.perf_counter()
        child = subprocess.Popen(
            command, stdout=out, stderr=subprocess.DEVNULL, preexec_fn=lambda: os.sched_setaffinity(0, processors)
        )
        _, ended, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - began
    child.returncode = os.waitstatus_to_exitcode(ended)
    if child.returncode != status:
        raise subprocess.CalledProcessError(child.returncode, command)
    return Cost(seconds, usage.ru_maxrss / 1024)


def side_by_side(jobs: dict[str, Job]) -> dict[str, Cost]:
    """The median time and the highest memory of each. They take turns, so a slow spell falls on all."""
    runs: dict[str, list[Cost]] = {name: [] for name in jobs}
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            runs[name] += [job() for _ in range(RUNS_A_ROUND)]
    return {
        name: Cost(statistics.median(cost.seconds for cost in costs), max(cost.mebibytes for cost in costs))
        for name, costs in runs.items()
    }
