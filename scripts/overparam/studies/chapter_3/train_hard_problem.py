"""The two-dimensional problem of section 3.4, on which tuned SGD is far behind tuned ridge."""

import numpy as np
import pandas as pd
import torch

from overparam.linear.ridge import draw_design
from overparam.linear.tuning import best, penalty_grid, step_size_grid, tail_average, tuned_ridge
from overparam.numerics.seeding import seed_from

GRID = 40


def hard_problem(*, n_sgd: int, runs: int, seed: int) -> pd.DataFrame:
    """One row: the least sample size at which ridge regression matches SGD, or NaN above `n_sgd`.

    H = diag(1, 1 / (N kappa)) with N kappa = `n_sgd`, and w* lies in the second direction. Its
    signal is as strong as the noise, so that kappa alone makes the problem hard.
    """
    lam = torch.tensor([1, 1 / n_sgd], dtype=torch.float64)
    w_star, step_sizes = lam.new_tensor([0, n_sgd**0.5]), step_size_grid(lam, GRID)
    sgd = best(step_sizes, tail_average(lam, step_sizes, n_sgd).risk(w_star, 1))
    draws, penalties = (
        np.random.default_rng(seed_from("hard", n_sgd, seed)),
        penalty_grid(lam, GRID),
    )

    def ridge_risk(n: int) -> float:
        designs = (draw_design(lam, n, draws) for _ in range(runs))
        return tuned_ridge(designs, lam, w_star[None], 1, penalties).risk

    matching = next((n for n in range(1, n_sgd + 1) if ridge_risk(n) <= sgd.risk), np.nan)
    return pd.DataFrame([{"sgd_risk": sgd.risk, "n_ridge_hard": float(matching)}])
