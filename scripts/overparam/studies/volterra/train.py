"""Mini-batch runs beside Psi and Omega: on Gaussian data, on digits, and over a grid."""

from functools import lru_cache
from itertools import product
from typing import Any

import pandas as pd
import torch

from overparam.datasets.images import Images
from overparam.numerics.seeding import generator, seed_from
from overparam.volterra.comparison import compare, wrong_predictions
from overparam.volterra.gaussian import draw_problem
from overparam.volterra.methods import schedule
from overparam.volterra.problem import Modes, Problem, checked, decompose


def volterra_gaussian(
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


def volterra_controls(
    *,
    problem: dict[str, Any],
    method: str,
    step_size: float,
    step_decay: float,
    momentum: float,
    batch_fraction: float,
    steps: int,
) -> pd.DataFrame:
    """One row per step: the wrong predictions for the runs of `volterra_gaussian`."""
    plan = schedule(
        method, [step_size / (1 + step_decay * k) for k in range(steps)], steps, momentum
    )
    return wrong_predictions(_problem(**problem)[1], plan, batch_fraction)


@lru_cache(maxsize=1)
def _problem(
    samples: int,
    dimension: int,
    signal: float,
    noise: float,
    start: float,
    penalty: float,
    followed: str,
    seed: int,
) -> tuple[Problem, Modes]:
    """Shared by the runs of one job that differ only in the method."""
    draws = generator("gaussian problem", samples, dimension, seed)
    drawn = draw_problem(
        samples, dimension, signal=signal, noise=noise, start=start, generator=draws
    )
    statistic = drawn.population_risk() if followed == "risk" else drawn.distance_to_signal()
    problem = checked(drawn.A, drawn.b, penalty, drawn.x0, statistic)
    return problem, decompose(problem)


def volterra_digits(
    *,
    data: Images,
    samples: int,
    penalty: float,
    method: str,
    step_size: float,
    momentum: float,
    batch_fraction: float,
    steps: int,
    runs: int,
    seed: int,
) -> pd.DataFrame:
    """One row per run and step. A is centred, and A and b have norm 1, as Assumption 1 allows."""
    pixels = torch.from_numpy(data.train_images[:samples]).flatten(1).double()
    A, b = pixels - pixels.mean(0), torch.from_numpy(data.train_labels[:samples] % 2 - 0.5)
    problem = checked(A / torch.linalg.eigvalsh(A.T @ A)[-1].sqrt(), b / b.norm(), penalty)
    modes, plan = decompose(problem), schedule(method, step_size, steps, momentum)
    paths = compare(
        problem,
        modes,
        method=method,
        step_size=step_size,
        momentum=momentum,
        batch_fraction=batch_fraction,
        steps=steps,
        runs=runs,
        seed=seed_from("digit batches", method, seed),
    )
    return paths.merge(wrong_predictions(modes, plan, batch_fraction), on="step")


def volterra_tuning(
    *,
    samples: int,
    dimension: int,
    signal: float,
    noise: float,
    start: float,
    penalty: float,
    step_sizes: list[float],
    momenta: list[float],
    batch_fraction: float,
    steps: int,
    runs: int,
    seed: int,
) -> pd.DataFrame:
    """One row per point of the grid and run, at the last step. The grid spans unstable points."""
    draws = generator("gaussian problem", samples, dimension, seed)
    drawn = draw_problem(
        samples, dimension, signal=signal, noise=noise, start=start, generator=draws
    )
    problem = checked(drawn.A, drawn.b, penalty, drawn.x0)
    modes, ends = decompose(problem), []
    for gamma, delta in product(step_sizes, momenta):
        paths = compare(
            problem,
            modes,
            method="momentum",
            step_size=gamma,
            momentum=delta,
            batch_fraction=batch_fraction,
            steps=steps,
            runs=runs,
            seed=seed_from("tuning batches", gamma, delta, seed),
        )
        plan = schedule("momentum", gamma, steps, delta)
        paths = paths.merge(wrong_predictions(modes, plan, batch_fraction), on="step")
        ends.append(paths[paths["step"] == steps].assign(step_size=gamma, momentum=delta))
    return pd.concat(ends).rename(columns={"diverged": "unstable"})
