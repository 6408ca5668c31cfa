"""The settings of the Volterra paper's exhibits."""

from typing import Annotated

from pydantic import AfterValidator, Field

from overparam.settings.fields import (
    BelowOne,
    Block,
    Count,
    Fraction,
    Index,
    Negative,
    NonNegative,
    Positive,
    Several,
    Sweep,
    chosen,
    stated,
)

MAX_RESOLVENT_SAMPLES = 8192


def _fits_in_memory(samples: int) -> int:
    if samples > MAX_RESOLVENT_SAMPLES:
        raise ValueError(
            f"the limit is {MAX_RESOLVENT_SAMPLES}, past which the n x n matrices need over 4 GB"
        )
    return samples


class GaussianProblem(Block):
    """The generative model of section 1.2.1."""

    ratio: Positive = chosen("d / n")
    signal: Positive = chosen("E|beta|^2")
    noise: NonNegative = chosen("d times the variance of the label noise")
    start: NonNegative = chosen("E|x_0|^2")
    penalty: NonNegative = chosen("delta")
    steps: Count = chosen("Steps", size=True)
    runs: Several = chosen("Simulated runs", size=True)
    seed: Index = chosen("Seed")


class Concentration(GaussianProblem):
    """Figures 1 and 3. Figure 3 states no settings, and reuses Figure 1's."""

    momentum: BelowOne = stated("Delta")
    step_size: Positive = stated("gamma")
    batch_fraction: Fraction = stated("zeta")
    samples: Sweep[Several] = chosen("The sizes n", size=True)


class Resolvent(Block):
    """Figure 2."""

    samples: Sweep[Annotated[Several, AfterValidator(_fits_in_memory)]] = stated(
        "The sizes n", size=True
    )
    random_features: Annotated[Count, Field(le=8192)] = stated("Random features; we chose ReLU")
    percentile: Annotated[Positive, Field(le=100)] = stated("Where MNIST's entries are cut")
    cifar5m: str | None = chosen("A CIFAR-5M part (.npz); without one, CIFAR-10 takes its place")
    z: Negative = chosen("The point z; features are standardised, to a mean squared row norm of 1")
    draws: Count = chosen("Random subsets of each size", size=True)
    seed: Index = chosen("Seed")
