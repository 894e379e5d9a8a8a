"""Times jobs against each other."""

import statistics
import time
from collections.abc import Callable, Sequence


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def race(jobs: Sequence[Callable[[], object]], rounds: int = 3) -> list[float]:
    """The median seconds of each job. They take turns, so that a busy moment slows them all."""
    laps = [[seconds(job) for job in jobs] for _ in range(rounds)]
    return [statistics.median(times) for times in zip(*laps, strict=True)]
