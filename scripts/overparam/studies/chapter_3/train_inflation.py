"""Tuned SGD against tuned ridge regression, at the sample sizes of one theorem of Chapter 3."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from overparam.linear import inflation
from overparam.linear.problem import power_law
from overparam.linear.ridge import draw_design
from overparam.linear.tuning import (
    Tuned,
    best,
    penalty_grid,
    step_size_grid,
    tail_average,
    tuned_ridge,
)
from overparam.numerics.seeding import generator, seed_from

GRID = 40
RANDOM_TARGETS = 16
DOUBLINGS = 12  # How far the search for ridge's matching sample size goes.


class Instance(NamedTuple):
    """A problem with unit noise and signal. The risk is averaged over the rows of `targets`."""

    lam: Tensor
    targets: Tensor
    n_sgd: int
    n_ridge: int
    data: str = "gaussian"


def sample_inflation(*, theorem: str, size: int, runs: int, seed: int) -> pd.DataFrame:
    """One row: both risks at the theorem's sizes, and the size at which ridge matches SGD."""
    lam, targets, n_sgd, n_ridge, data = instance(theorem, size, seed)
    # One-hot data has |x| = 1, so its steps are stable up to 2, which is also 2 / tr H.
    grid = step_size_grid(lam, GRID)
    sgd = best(grid, tail_average(lam, grid, n_sgd, data).risk((targets**2).mean(0).sqrt(), 1))

    @cache
    def ridge(n: int) -> Tuned:
        draws = np.random.default_rng(seed_from("inflation", theorem, size, n, seed))
        designs = (draw_design(lam, n, draws, data) for _ in range(runs))
        return tuned_ridge(designs, lam, targets, 1, penalty_grid(lam, GRID))

    behind, n, matching = ridge(n_ridge).risk > sgd.risk, n_ridge, math.nan
    for _ in range(DOUBLINGS):
        last, n = n, 2 * n if behind else max(1, n // 2)
        if (ridge(n).risk > sgd.risk) != behind:
            share = math.log(sgd.risk / ridge(last).risk, ridge(n).risk / ridge(last).risk)
            matching = last * (n / last) ** share
            break
    row = {
        "data_model": data,
        "n_sgd": n_sgd,
        "n_ridge": n_ridge,
        "sgd_risk": sgd.risk,
        "ridge_risk": ridge(n_ridge).risk,
        "n_ridge_matching": matching,
        "at_edge": sgd.at_edge or ridge(n_ridge).at_edge,
    }
    return pd.DataFrame([row])


def instance(theorem: str, N: int, seed: int) -> Instance:
    """The proof's instance for a best case, and one of ours, with d = N, for the other theorems."""
    if theorem in ("3.3.2", "3.4.5"):
        one_hot = theorem == "3.3.2"
        case = inflation.one_hot_best_case if one_hot else inflation.gaussian_best_case
        lam, w_star = map(torch.from_numpy, case(N, noise_variance=1))
        limit = round(inflation.ridge_sample_limit(N))
        return Instance(lam, w_star[None], N, limit, "one_hot" if one_hot else "gaussian")

    lam = power_law(N, 1.5 if theorem == "3.4.2" else 1)
    targets = {
        "3.4.3": torch.eye(N)[-1:],  # The direction that SGD learns last.
        "3.4.4": torch.randn(RANDOM_TARGETS, N, generator=generator("targets", N, seed)),
        "3.4.6": power_law(N, 2)[None],
    }.get(theorem, torch.ones(1, N)).double()
    lam = lam / lam.sum() if theorem == "3.3.1" else lam
    targets = targets / (targets**2 @ lam).mean().sqrt()
    n_sgd = float(N)
    if theorem == "3.4.2":
        n_sgd = inflation.sufficient_sgd_samples(lam, targets[0], noise_variance=1, ridge_samples=N)
    elif theorem in ("3.4.3", "3.4.4"):
        n_sgd = inflation.power_law_sgd_samples(N, decay=1, rotation_invariant=theorem == "3.4.4")
    return Instance(lam, targets, round(n_sgd), N, "one_hot" if theorem == "3.3.1" else "gaussian")
