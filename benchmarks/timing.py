"""Times a path beside its baseline."""

import time
from collections.abc import Callable
from typing import Any

REPEATS = 3


def best_times(*calls: Callable[[], Any], repeats: int = REPEATS) -> tuple[list[float], list[Any]]:
    """Each call's least time and its result. The calls take turns, so that noise hits all alike."""
    seconds, results = [float("inf")] * len(calls), [None] * len(calls)
    for _ in range(repeats):
        for index, call in enumerate(calls):
            start = time.perf_counter()
            results[index] = call()
            seconds[index] = min(seconds[index], time.perf_counter() - start)
    return seconds, results


def report(name: str, baseline: float, ours: float, *, same: Any) -> None:
    """Prints the ratio. A path whose result differs from its baseline's stops the benchmark."""
    if not same:
        raise SystemExit(f"{name}: the result differs from the baseline's")
    print(f"{name:<62}{baseline:9.3f} s{ours:9.3f} s{baseline / ours:9.2f}x", flush=True)
