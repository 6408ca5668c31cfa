"""Simulated runs beside their prediction."""

from typing import Any

import pandas as pd

from overparam.numerics.divergence import has_diverged
from overparam.volterra.methods import WITH_MOMENTUM, Schedule, schedule
from overparam.volterra.prediction import evolve
from overparam.volterra.problem import Modes, Problem
from overparam.volterra.simulation import simulate


def compare(
    problem: Problem,
    modes: Modes,
    *,
    method: str,
    step_size: Any,
    momentum: float,
    batch_fraction: float,
    steps: int,
    runs: int,
    seed: int,
) -> pd.DataFrame:
    """Each run's `loss` beside `psi`, and its `statistic` beside `omega` if the problem has one."""
    zeta = whole_rows(batch_fraction, len(problem.A))
    predicted = evolve(modes, schedule(method, step_size, steps, momentum), zeta)
    simulated = simulate(
        **problem._asdict(),
        method=method,
        step_size=step_size,
        momentum=momentum * (method in WITH_MOMENTUM),  # One setting serves every method.
        batch_fraction=zeta,
        steps=steps,
        runs=runs,
        seed=seed,
    )
    diverged = has_diverged(simulated["loss"].max(skipna=False), simulated["loss"].iloc[0])
    predicted = predicted.rename(columns={"loss": "psi", "statistic": "omega"})
    return simulated.merge(predicted, on="step").assign(diverged=diverged)


def wrong_predictions(modes: Modes, plan: Schedule, batch_fraction: float) -> pd.DataFrame:
    """Psi and Omega without their noise term, and with it doubled."""
    zeta = whole_rows(batch_fraction, modes.samples)
    without, doubled = (
        evolve(modes, plan, zeta, noise_factor)
        .set_index("step")
        .rename(columns={"loss": "psi", "statistic": "omega"})
        for noise_factor in (0, 2)
    )
    return without.add_suffix("_noiseless").join(doubled.add_suffix("_doubled")).reset_index()


def whole_rows(batch_fraction: float, n: int) -> float:
    """The batch fraction that runs."""
    return max(1, round(batch_fraction * n)) / n
