"""The largest stable rate, against the full matrix that carries the second moments one step."""

from itertools import combinations, product

import numpy as np
import pytest
import torch
from sklearn.datasets import load_digits

from overparam import volterra
from overparam.volterra.stability import stability_limit
from overparam.volterra.training import final_errors


def rare_flags(draws, n=12):
    flags = np.zeros((n, 2))
    flags[0], flags[1, 1] = 1, 1
    X = np.column_stack([draws.normal(size=n), flags])
    return (X - X.mean(0)) / X.std(0)


PROBLEMS = {
    "rare flags": rare_flags,
    "heavy tails": lambda draws: draws.standard_cauchy((12, 3)),
    "repeated rows": lambda draws: (draws.normal(size=(3, 3)) * [[1], [2], [5]]).repeat(
        [7, 3, 2], 0
    ),
    "an intercept": lambda draws: np.column_stack([np.ones(12), draws.normal(size=12) / 10]),
    "one feature": lambda draws: draws.lognormal(size=(12, 1)),
    "wide": lambda draws: draws.standard_t(2, (3, 6)),
    "two rows": lambda draws: draws.normal(size=(2, 2)),
}


def radius(X, batch_size, lr, momentum, nesterov):
    """That of the mean of A (x) A over all batches, where A is torch's step on (w, its buffer)."""
    X = X @ np.linalg.svd(X)[2][: np.linalg.matrix_rank(X)].T  # Other directions never move.
    one, squares = np.eye(X.shape[1]), []
    for batch in map(list, combinations(range(len(X)), batch_size)):
        gradient = np.hstack([2 * X[batch].T @ X[batch] / batch_size, 0 * one])
        buffer = gradient + np.hstack([0 * one, momentum * one])
        direction = gradient + momentum * buffer if nesterov else buffer
        step = np.vstack([np.hstack([one, 0 * one]) - lr * direction, buffer])
        squares.append(np.kron(step, step))
    return np.abs(np.linalg.eigvals(np.mean(squares, axis=0))).max()


def limit(X, batch_size, momentum, nesterov):
    U, singular, _ = np.linalg.svd(X, full_matrices=False)
    method = {"batch_size": batch_size, "momentum": momentum, "nesterov": nesterov}
    return stability_limit(U, 2 * singular**2 / len(X), **method)


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_second_moments_start_to_grow_within_a_hundredth_of_the_limit(name):
    methods = [(0.0, False), (0.6, False), (0.98, False), (0.5, True), (0.95, True)]
    for seed, method in product(range(2), methods):
        X = PROBLEMS[name](np.random.default_rng(seed))
        for batch_size in {1, 2, len(X) - 1, len(X)}:
            lr = limit(X, batch_size, *method).lr
            *below, above = (radius(X, batch_size, s * lr, *method) for s in (0.3, 0.99, 1.01))
            assert max(below) < 1 < above, (seed, method, batch_size)


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize(("batch_size", "steps"), [(1, 5), (2, 300)])
def test_tune_reports_the_limit_and_stays_well_below_it(name, batch_size, steps):
    X = PROBLEMS[name](draws := np.random.default_rng(2))
    best = volterra.tune(X, X @ draws.normal(size=X.shape[1]), batch_size=batch_size, steps=steps)
    rates = best.lr / 0.76, 0.99 * best.largest_stable_lr, 1.01 * best.largest_stable_lr
    *below, above = (radius(X, batch_size, lr, best.momentum, best.nesterov) for lr in rates)
    assert max(below) < 1 < above


def test_one_row_that_is_a_little_less_stable_than_thousands_of_others_is_found():
    X = np.zeros((5001, 21))
    X[1:, 1:] = np.random.default_rng(0).choice([-1, 1], size=(5000, 20))
    X[0, 0] = 22**0.5  # Alone on its axis, where a step multiplies the error by 1 - 2 lr 22.
    found = limit(X, 1, 0.0, False)
    assert found.lr == pytest.approx(1 / 22, rel=0.01)
    assert found.row_shares[0] > 0.9


def test_on_the_digits_real_runs_converge_at_the_rate_and_diverge_well_above_the_limit():
    X, y = map(torch.tensor, load_digits(return_X_y=True))
    X, y = ((X - X.mean(0)) / X.std(0)).nan_to_num(), y - y.double().mean()
    best = volterra.tune(X, y, batch_size=32, steps=500)
    run = {"momentum": best.momentum, "nesterov": best.nesterov, "batch_size": 32, "runs": 10}
    assert final_errors(X, y, lr=best.lr, steps=500, **run).max() < 1.1 * best.floor
    assert final_errors(X, y, lr=3 * best.largest_stable_lr, steps=2000, **run).median() > 1e3
