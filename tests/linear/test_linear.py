"""The exact risks, against simulation and brute force."""

import math
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from overparam import linear
from overparam.linear.tuning import step_size_grid, tail_average

SPECTRUM, W_STAR = np.array([0.5, 0.3, 0.15, 0.05]), np.array([1.0, -2.0, 0.0, 3.0])
SGD = {"noise_variance": 0.7, "step_size": 0.4, "burn_in": 3, "steps": 9}
RIDGE = {"noise_variance": 0.5, "penalty": 0.8, "samples": 6, "runs": 3, "seed": 0}


def full_matrix_risk(H, w_star, noise_variance, step_size, burn_in, steps, data):
    """The whole covariance matrix, and every pair of iterates."""
    C, covariances, step = np.outer(w_star, w_star), [], np.eye(len(H)) - step_size * H
    for _ in range(burn_in + steps):
        covariances.append(C)
        fourth = 2 * H @ C @ H + np.trace(H @ C) * H if data == "gaussian" else H * np.diag(C)
        C = C - step_size * (H @ C + C @ H) + step_size**2 * (fourth + noise_variance * H)
    pairs = product(range(burn_in, burn_in + steps), repeat=2)
    total = sum(np.linalg.matrix_power(step, abs(s - t)) @ covariances[min(s, t)] for s, t in pairs)
    return np.trace(H @ total) / (2 * steps**2)


@given(
    st.integers(0, 10**6),
    st.integers(0, 6),
    st.integers(1, 7),
    st.sampled_from(["gaussian", "one_hot"]),
)
def test_sgd_risk_matches_the_full_matrix_recursion(seed, burn_in, steps, data):
    rng = np.random.default_rng(seed)
    d = rng.integers(1, 6)
    spectrum, w_star = rng.dirichlet(np.ones(d)), rng.normal(size=d)
    rotation = np.linalg.qr(rng.normal(size=(d, d)))[0] if data == "gaussian" else np.eye(d)
    own = {
        "noise_variance": rng.choice([0, 1.3]),
        "step_size": rng.uniform(0, 2.5),
        "burn_in": burn_in,
        "steps": steps,
        "data": data,
    }
    expected = full_matrix_risk(rotation * spectrum @ rotation.T, rotation @ w_star, **own)
    assert linear.sgd_risk(spectrum, w_star, **own) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("data", ["gaussian", "one_hot"])
def test_sgd_risk_matches_simulation(data):
    runs = linear.simulate_sgd(SPECTRUM, W_STAR, **SGD, runs=40000, seed=0, data=data)
    assert linear.sgd_risk(SPECTRUM, W_STAR, **SGD, data=data) == pytest.approx(
        runs.mean(), abs=4 * runs.std() / 200
    )


def test_a_sweep_gives_each_step_size_its_own_risk():
    lam = torch.tensor(SPECTRUM)
    grid = step_size_grid(lam, 5)
    one_by_one = [
        linear.sgd_risk(lam, W_STAR, noise_variance=1, step_size=g, burn_in=5, steps=6)
        for g in grid.tolist()
    ]
    assert tail_average(lam, grid, 11).risk(torch.tensor(W_STAR), 1).tolist() == pytest.approx(
        one_by_one
    )


def test_sgd_risk_at_the_edges():
    untrained = SPECTRUM @ W_STAR**2 / 2
    assert linear.sgd_risk(SPECTRUM, W_STAR, **SGD | {"step_size": 0}) == pytest.approx(untrained)
    assert linear.sgd_risk(SPECTRUM, W_STAR, **SGD | {"burn_in": 0, "steps": 1}) == pytest.approx(
        untrained
    )
    assert linear.sgd_risk([*SPECTRUM, 0], [*W_STAR, 9], **SGD) == pytest.approx(
        linear.sgd_risk(SPECTRUM, W_STAR, **SGD)
    )
    assert linear.sgd_risk([1, 0], [1, 0], **SGD | {"step_size": 50, "steps": 500}) == math.inf


def test_lists_arrays_and_tensors_give_one_result():
    forms = [
        SPECTRUM.tolist(),
        SPECTRUM[::-1].copy()[::-1],
        torch.tensor(SPECTRUM, requires_grad=True),
    ]
    assert len({linear.sgd_risk(form, W_STAR, **SGD) for form in forms}) == 1
    assert len({linear.ridge_risk(form, W_STAR, **RIDGE) for form in forms}) == 1


@pytest.mark.parametrize("data", ["gaussian", "one_hot"])
@pytest.mark.parametrize(("samples", "penalty"), [(2, 0.8), (4, 0.3), (12, 2.0), (1, 0), (14, 0)])
def test_ridge_risk_matches_solving_with_sampled_noise(data, samples, penalty):
    rng, runs = np.random.default_rng(1), 6000
    if data == "gaussian":
        X = rng.normal(size=(runs, samples, 4)) * SPECTRUM**0.5
    else:
        X = np.eye(4)[rng.choice(4, (runs, samples), p=SPECTRUM)]
    y = X @ W_STAR + 0.5**0.5 * rng.normal(size=(runs, samples))
    w = np.linalg.pinv(X.mT @ X + penalty * np.eye(4), rcond=1e-12) @ X.mT @ y[..., None]
    risks = (w[..., 0] - W_STAR) ** 2 @ SPECTRUM / 2
    own = RIDGE | {"samples": samples, "penalty": penalty, "runs": 1500, "data": data}
    assert linear.ridge_risk(SPECTRUM, W_STAR, **own) == pytest.approx(risks.mean(), rel=0.07)


def test_least_squares_has_the_textbook_risk_on_a_steep_spectrum():
    d, n = 12, 60
    own = RIDGE | {"penalty": 0, "samples": n, "runs": 300}
    risk = linear.ridge_risk(np.exp(-2.5 * np.arange(d)), np.ones(d), **own)
    assert risk == pytest.approx(0.5 * d / (n - d - 1) / 2, rel=0.02)


def test_ridge_ignores_a_zero_eigenvalue():
    own = RIDGE | {"penalty": 0, "noise_variance": 0}
    assert linear.ridge_risk([1, 0, 0.5], [1, 7, 2], **own) == pytest.approx(0, abs=1e-20)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"spectrum": [1, -1, 1, 1]}, "spectrum"),
        ({"w_star": [1, 2]}, "w_star has 2"),
        ({"w_star": [1, 2, math.nan, 0]}, "finite"),
        ({"steps": 0}, "steps"),
        ({"burn_in": 1.5}, "burn_in"),
        ({"noise_variance": -1}, "noise_variance"),
        ({"data": "uniform"}, "one_hot"),
        ({"data": "one_hot", "spectrum": [1, 1, 1, 1]}, "sum to 1"),
    ],
)
def test_bad_arguments_are_named(change, named):
    with pytest.raises(ValueError, match=named):
        linear.sgd_risk(**{"spectrum": SPECTRUM, "w_star": W_STAR} | SGD | change)


def test_the_fitted_model_recovers_the_one_that_made_the_data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40000, 4)) * SPECTRUM**0.5
    model = linear.fit_gaussian_model(X, X @ W_STAR + 0.5 * rng.normal(size=40000))
    assert model.spectrum.numpy() == pytest.approx(SPECTRUM, rel=0.03)
    assert model.w_star.abs().numpy() == pytest.approx(np.abs(W_STAR), abs=0.06)
    assert model.noise_variance == pytest.approx(0.25, rel=0.03)
