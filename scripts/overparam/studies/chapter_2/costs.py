"""Estimates of the time and the memory of Chapter 2's runs."""

from overparam.studies.chapter_2.settings import TheoryBounds, TheoryRates
from overparam.studies.cost import Cost


def risk_bounds(s: TheoryBounds, N: int) -> Cost:
    return Cost(seconds=N * 5e-5, memory={"theory_bounds.dimension": 200 * s.dimension})


def risk_rate(s: TheoryRates, case: str, N: int) -> Cost:
    entries = N**1.5 if case == "two_level" else 5 * s.dimension
    return Cost(
        seconds=N * (entries + 10000) * 6e-9,
        memory={"theory_rates.dimension or .steps": 150 * entries},
    )
