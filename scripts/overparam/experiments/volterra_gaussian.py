"""Volterra Figures 1 and 3: runs of one method on one Gaussian problem, beside Psi and Omega."""

from functools import lru_cache

import pandas as pd

from overparam.seeding import generator, seed_from
from overparam.volterra.comparison import compare
from overparam.volterra.gaussian import draw_problem
from overparam.volterra.problem import Modes, Problem, checked, decompose


def run(
    *,
    samples: int,
    dimension: int,
    signal: float,
    noise: float,
    start: float,
    penalty: float,
    followed: str,
    method: str,
    step_size: float,
    step_decay: float,
    momentum: float,
    batch_fraction: float,
    steps: int,
    runs: int,
    seed: int,
) -> pd.DataFrame:
    """One row per run and step. Step k has the size `step_size` / (1 + `step_decay` k)."""
    return compare(
        *_problem(samples, dimension, signal, noise, start, penalty, followed, seed),
        method=method,
        step_size=[step_size / (1 + step_decay * k) for k in range(steps)],
        momentum=momentum,
        batch_fraction=batch_fraction,
        steps=steps,
        runs=runs,
        seed=seed_from("batches", method, samples, seed),
    )


@lru_cache(maxsize=1)
def _problem(
    n: int,
    d: int,
    signal: float,
    noise: float,
    start: float,
    penalty: float,
    followed: str,
    seed: int,
) -> tuple[Problem, Modes]:
    """Shared by the runs of one job that differ only in the method."""
    draws = generator("gaussian problem", n, d, seed)
    drawn = draw_problem(n, d, signal=signal, noise=noise, start=start, generator=draws)
    statistic = drawn.population_risk() if followed == "risk" else drawn.distance_to_signal()
    problem = checked(drawn.A, drawn.b, penalty, drawn.x0, statistic)
    return problem, decompose(problem)
