"""Estimates of the time and the memory of Chapter 3's runs."""

import math

from overparam.studies.chapter_3.settings import SgdVsRidge, TheoryOrders
from overparam.studies.cost import Cost


def tuned_sgd(s: SgdVsRidge, n: int) -> Cost:
    return Cost(
        seconds=n * s.dimension * 4e-7,
        memory={
            "sgd_vs_ridge.dimension and .step_sizes": 80 * s.dimension * s.step_sizes,
            "sgd_vs_ridge.dimension and .runs": 60 * s.dimension * s.runs,
        },
    )


def tuned_ridge(s: SgdVsRidge) -> Cost:
    d, ridge_sizes = s.dimension, 2 * math.log2(s.max_ridge_samples / 5)
    return Cost(
        seconds=s.runs * d**2 * 1.8e-6,
        memory={
            "sgd_vs_ridge.dimension and .runs": 16 * d**2 * s.runs * ridge_sizes,
            "sgd_vs_ridge.penalties": 50 * s.penalties * (d + s.runs),
        },
    )


def hard_problem(s: SgdVsRidge, n: int) -> Cost:
    return Cost(seconds=n * 5e-5 + s.runs * 2e-3, memory={"sgd_vs_ridge.runs": 1000 * s.runs})


def sample_inflation(theorem: str, setting: str, N: int, runs: int) -> Cost:
    """`setting` is the one that lists N."""
    seconds = {"3.3.2": N**2 * 1e-7, "3.4.2": N * 8e-3, "3.4.5": N**4 * 4e-7}
    size = {"3.3.2": 5000 * N, "3.4.5": 5 * N**4}.get(theorem, 80 * N**2)
    return Cost(
        seconds=0.05 + seconds.get(theorem, N**2 * 1e-5),
        memory={f"theory_inflation.{setting}": size, "theory_inflation.runs": 1000 * runs},
    )


def risk_orders(s: TheoryOrders, N: int) -> Cost:
    return Cost(
        seconds=N * 1e-4 + s.runs * s.dimension**3 * 1e-8,
        memory={"theory_orders.dimension and .runs": 16 * s.dimension**2 * (s.runs + 4)},
    )
