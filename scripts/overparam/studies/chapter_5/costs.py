"""Estimates of the time and the memory of Chapter 5's runs."""

from overparam.studies.chapter_5.settings import LeastWidth, TheoryNtrf, TheorySeparation
from overparam.studies.cost import Cost


def least_width(s: LeastWidth, n: int, widest: int) -> Cost:
    return Cost(
        seconds=s.max_iterations * (5e-4 + n * min(n, 6144) * 3e-9),
        memory={
            "least_width.samples": 20 * 3072 * n,
            "least_width.layers and .max_width": 12 * s.layers * widest * (n + widest),
        },
    )


def ntrf_digits(s: TheoryNtrf, panel: str, m: int, n: int, iterations: int) -> Cost:
    kernels = s.layers * n**2 if panel == "optimisation" else 0
    return Cost(
        seconds=0.2 + iterations * (2e-4 + n * m * 4e-8),
        memory={
            "theory_ntrf.width, .widths and .layers": 24 * s.layers * m * (m + n + 2000),
            "theory_ntrf.examples and .samples": 40 * kernels,
        },
    )


def online_sgd(s: TheoryNtrf, n: int) -> Cost:
    return Cost(
        seconds=0.2 + n * 5e-4 + n**2 * 3e-6,
        memory={"theory_ntrf.samples and .layers": 40 * s.layers * n**2},
    )


def separation(s: TheorySeparation, setting: str, n: int, margin: float) -> Cost:
    """`setting` is the one that gives n."""
    m = max(s.width, 40 / margin**2)
    return Cost(
        seconds=0.4,
        memory={
            f"theory_separation.{setting}": 150 * n * (n + m + s.dimension),
            "theory_separation.width and .dimension": 12 * (s.width**2 + m * s.dimension),
        },
    )
