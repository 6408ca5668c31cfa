"""Assumptions 3 to 5, against their definitions with explicit inverses."""

from itertools import product

import numpy as np
import pytest
import torch

from overparam.volterra.assumptions import left_sides
from overparam.volterra.resolvent import contour


@pytest.mark.parametrize(("n", "d"), [(9, 4), (5, 11)])
def test_left_sides_match_the_definitions(n, d):
    random = np.random.default_rng(n)
    raw, b, x0 = random.normal(size=(n, d)), random.normal(size=n), random.normal(size=d)
    A, upper = raw / np.linalg.norm(raw, 2), contour(1, 4)
    points = [*upper, *np.conj(upper)]
    left = [np.linalg.inv(A @ A.T - z * np.eye(n)) for z in points]
    right = [np.linalg.inv(A.T @ A - z * np.eye(d)) for z in points]

    def unevenness(M):
        return np.abs(np.diag(M) - np.trace(M) / n).max()

    assert left_sides(*map(torch.from_numpy, (raw, b, x0)), upper) == pytest.approx(
        {
            "target": max(np.abs(R @ b).max() for R in left),
            "diagonal": max(map(unevenness, left)),
            "start": max(np.abs(R @ A @ x0).max() for R in left),
            "statistic": max(unevenness(A @ R @ Q @ A.T) for R, Q in product(right, right)),
        }
    )
