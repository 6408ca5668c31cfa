"""`tune`, against `predict` and against real runs of torch.optim.SGD."""

from itertools import product

import numpy as np
import pytest
import torch

from benchmarks.public_data import PUBLIC, standardised
from overparam import volterra
from overparam.volterra.training import final_errors


def gaussian(n, d):
    draws = np.random.default_rng(0)
    X = draws.normal(size=(n, d)) * 3 / np.arange(1, d + 1) ** 0.5
    return torch.tensor(X), torch.tensor(X.sum(1) + draws.normal(size=n))


def psi(X, y, lr, momentum, nesterov, batch_size, steps):
    run = {"step_size": 2 * lr / batch_size, "batch_fraction": batch_size / len(X), "steps": steps}
    method = "nesterov" if nesterov else "momentum"
    return (
        2
        / len(X)
        * volterra.predict(X, y, method=method, momentum=momentum, **run)["loss"].iloc[-1]
    )


def measured(X, y, lr, momentum, nesterov, batch_size, steps, runs, **others):
    run = {"lr": lr, "momentum": momentum, "nesterov": nesterov, "batch_size": batch_size}
    return final_errors(X, y, **run, steps=steps, runs=runs, **others).mean().item()


@pytest.mark.parametrize(("shape", "steps"), [((600, 100), 80), ((60, 90), 30), ((600, 20), 1)])
def test_the_loss_is_psis_and_is_near_its_least(shape, steps):
    X, y = gaussian(*shape)
    best = volterra.tune(X.tolist(), y.numpy(), batch_size=20, steps=steps)
    assert best.loss == pytest.approx(psi(X, y, *best[:3], 20, steps))
    assert best.floor == pytest.approx((X @ torch.linalg.pinv(X) @ y - y).square().mean().item())
    grid = product(np.geomspace(1e-3, 0.1, 7), (0, 0.6, 0.9), (False, True))
    assert best.loss < 1.03 * min(psi(X, y, *point, 20, steps) for point in grid)
    assert measured(X, y, *best[:3], 20, steps, runs=100) == pytest.approx(best.loss, rel=0.1)


@pytest.mark.parametrize(("batch_size", "steps"), [(4, 20), (4, 2000), (100, 20), (600, 50)])
def test_on_rows_that_are_alike_psi_diverges_just_above_the_largest_stable_rate(batch_size, steps):
    X = torch.tensor(np.random.default_rng(0).choice([-1.0, 1.0], size=(600, 100)))
    y = X.sum(1) + X[:, 0] * X[:, 1]
    best = volterra.tune(X, y, batch_size=batch_size, steps=steps)
    for share in (0.95, 1.05):
        point = (X, y, share * best.largest_stable_lr, *best[1:3], batch_size)
        assert (psi(*point, 8000) >= 2 * psi(*point, 4000)) == (share > 1)


@pytest.mark.parametrize(  # Breast cancer has the rows that stand out most.
    "name", [n if n == "breast cancer" else pytest.param(n, marks=pytest.mark.slow) for n in PUBLIC]
)
def test_on_public_data_it_rivals_a_grid_of_real_runs(name):
    (X, y), sizes = standardised(name), (32, 200)
    best = volterra.tune(X, y, batch_size=32, steps=200)
    grid = product(np.geomspace(3e-4, 0.3, 10).tolist(), (0, 0.7, 0.9, 0.96), [False])
    rival = min(grid, key=lambda point: measured(X, y, *point, *sizes, runs=8))
    ours, theirs = (measured(X, y, *p, *sizes, runs=100, seed=1) for p in (best[:3], rival))
    assert ours - best.floor < 1.5 * (theirs - best.floor)


@pytest.mark.parametrize("epochs", [False, True])
def test_batched_runs_are_the_plain_loop_on_a_full_batch(epochs):
    X, y = gaussian(12, 3)
    optimizer = torch.optim.SGD([w := X.new_zeros(3, requires_grad=True)], 0.01, 0.5, nesterov=True)
    for _ in range(5):
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(X @ w, y).backward()
        optimizer.step()
    expected = (X @ w - y).square().mean().item()
    assert measured(X, y, 0.01, 0.5, True, 12, 5, runs=3, epochs=epochs) == pytest.approx(expected)


def test_one_shuffled_epoch_sees_every_row_and_fresh_batches_do_not():
    X, y = torch.eye(9).double(), torch.ones(9).double()
    epoch, fresh = (measured(X, y, 1.5, 0, False, 3, 3, 20, epochs=way) for way in (True, False))
    assert epoch == pytest.approx(0)
    assert fresh == pytest.approx((2 / 3) ** 3, rel=0.25)


def test_drop_last_leaves_out_the_short_batch_of_each_epoch():
    X, y = torch.eye(10).double(), torch.ones(10).double()
    kept, dropped = (
        measured(X, y, 1.5, 0, False, 3, 4, 200, epochs=True, drop_last=drop)
        for drop in (False, True)
    )
    assert kept == pytest.approx(0.4)  # The row that is alone steps to 3, and so misses by 2.
    assert dropped == pytest.approx(0.1 * 0.7, rel=0.15)  # The next epoch may take it in time.


def test_a_huge_column_does_not_hide_the_others_from_the_floor():
    x = np.arange(-4.0, 5.0)
    X = np.column_stack([1.7e18 + 1e13 * x**2, x, np.zeros(9)])
    best = volterra.tune(X, 2 * x, batch_size=4, steps=100)
    assert best.floor == pytest.approx(0)
    assert best.loss == pytest.approx(np.mean(4 * x**2))  # No stable rate gets any nearer.


def test_units_and_repeated_columns_change_nothing_else():
    X, y = gaussian(100, 5)
    plain = volterra.tune(X, y, batch_size=10, steps=50)
    other = volterra.tune(1e6 * X.repeat(1, 2) / 2**0.5, 1e-4 * y, batch_size=10, steps=50)
    assert (1e12 * other.lr, 1e8 * other.loss) == pytest.approx((plain.lr, plain.loss), rel=1e-3)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"batch_size": 5}, "more than the 4 rows"),
        ({"batch_size": 0.5}, "batch_size"),
        ({"steps": 10**9}, "at most 100,000"),
        ({"y": [1, 2]}, "X has 4 rows"),
        ({"X": np.zeros((4, 2))}, "all zeros"),
        ({"y": [1, 2, 3, np.nan]}, "y must be finite"),
    ],
)
def test_bad_arguments_are_named(change, named):
    with pytest.raises(ValueError, match=named):
        volterra.tune(**{"X": np.eye(4), "y": np.ones(4), "batch_size": 2, "steps": 3} | change)
