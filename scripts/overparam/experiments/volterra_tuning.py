"""The step size and momentum that Psi picks, against those that simulation picks."""

from itertools import product

import pandas as pd

from overparam.seeding import generator, seed_from
from overparam.volterra.comparison import compare
from overparam.volterra.gaussian import draw_problem
from overparam.volterra.problem import checked, decompose


def run(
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
        ends.append(paths[paths["step"] == steps].assign(step_size=gamma, momentum=delta))
    return pd.concat(ends).rename(columns={"diverged": "unstable"})
