"""Clocks that the benchmarks share."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turns(*works: Callable[[], object], repeats: int) -> list[float]:
    """The median time of each. They take turns, so a slow spell of the machine falls on all."""
    rounds = [[seconds(work) for work in works] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def cold_start(*prefixes: list[str], options: tuple[list[str], ...] = ()) -> list[float]:
    """The time of one whole `evver check`, after each prefix and then with each list of options."""
    command = [sys.executable, "-m", "evver", "check", "--text", "Rain is due", "--url", "bbc.com"]
    commands = [[*p, *command] for p in prefixes] + [[*command, *o] for o in options]
    runs = [partial(subprocess.run, c, check=True, capture_output=True) for c in commands]
    return in_turns(*runs, repeats=11)
