"""Timing whole processes."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ELCC = [sys.executable, "-m", "elcc"]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def cost(command: list, cwd: Path | None = None, repeats: int = 1) -> Cost:
    """Of the quickest of several runs of a command, start-up included."""
    costs = []
    for _ in range(repeats):
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), cwd=cwd, stdout=subprocess.PIPE)
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{command} failed")
        cpu, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
        costs.append(Cost(time.perf_counter() - started, cpu, peak, output))
    return min(costs)


def best_seconds(work, repeats: int = 3) -> tuple[float, object]:
    """The quickest of several calls in this process, and the result."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result
