"""Estimates of the time and the memory of the Volterra paper's runs."""

from overparam.studies.cost import Cost
from overparam.studies.volterra.settings import (
    Concentration,
    GaussianProblem,
    Resolvent,
    TheoryAssumptions,
    TheoryVolterra,
)


def gaussian(s: Concentration | TheoryVolterra, n: int, d: int, runs: int) -> Cost:
    """A prediction, and `runs` simulations."""
    block = "concentration" if isinstance(s, Concentration) else "theory_volterra"
    return Cost(
        seconds=n * d * (n * 5e-10 + s.steps * runs * 1.5e-10),
        memory=_memory(s, block, "samples and .ratio", n, d),
    )


def digits(s: TheoryVolterra) -> Cost:
    memory = _memory(s, "theory_volterra", "digits", s.digits, 784)
    memory["theory_volterra.digits_runs"] = s.digits_runs * (40 * s.digits + 200 * s.steps)
    return Cost(seconds=s.digits * (4e-4 + s.digits_runs * s.steps * 1e-7), memory=memory)


def tuning(s: TheoryVolterra, n: int, d: int) -> Cost:
    memory = _memory(s, "theory_volterra", "tuning_samples and .ratio", n, d)
    return Cost(seconds=n**2 * 2e-5, memory=memory)


def resolvent(s: Resolvent, n: int, features: int) -> Cost:
    return Cost(
        seconds=s.draws * (0.05 + n * 2e-4 + n**3 * (4 + s.contour_points) * 8e-11),
        memory={
            "resolvent.samples": 64 * n * (n + 2000),
            "resolvent.random_features": 32 * features * (n + 3072),
        },
    )


def assumptions(s: TheoryAssumptions, n: int, features: int) -> Cost:
    return Cost(
        seconds=s.draws * (0.05 + n * 2e-4 + n**3 * 3e-10),
        memory={
            "theory_assumptions.samples": 48 * n * (n + 2000),
            "theory_assumptions.random_features": 32 * features * (n + 3072),
            "theory_assumptions.contour_points": 200 * n * s.contour_points**2,
        },
    )


def _memory(s: GaussianProblem, block: str, sizes: str, n: int, d: int) -> dict[str, float]:
    return {
        f"{block}.{sizes}": 64 * n * d,
        f"{block}.runs and .steps": s.runs * (40 * (n + d) + 200 * s.steps) + 1500 * s.steps,
    }
