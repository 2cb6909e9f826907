"""Time whole processes, as a user waits for them."""

import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import psutil

TEACHGRADE = str(Path(sys.executable).with_name("teachgrade"))
TICK, TICKS_PER_LOOK = 0.01, 10


class Cost(NamedTuple):
    seconds: float
    gibibytes: float
    """The peak resident memory of the process and its children together."""


def measure(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> Cost:
    """Run a command to its end, which must be a good one."""
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        cost = watch(process.pid, lambda: process.poll() is not None)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return cost


def watch(process_id: int, done: Callable[[], bool]) -> Cost:
    start, peak, process = time.perf_counter(), 0, psutil.Process(process_id)
    for tick in count():
        if done():
            break
        if tick % TICKS_PER_LOOK == 0:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(TICK)
    return Cost(time.perf_counter() - start, peak / 2**30)


def repeated(times: int, attempt: Callable[[], Cost]) -> Cost:
    """The attempt of median time."""
    return sorted(attempt() for _ in range(times))[times // 2]
