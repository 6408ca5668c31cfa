"""Chapter 3's settings."""

from typing import Annotated

from pydantic import Field

from overparam.settings.fields import (
    Block,
    Count,
    Index,
    NonNegative,
    Positive,
    Several,
    Size,
    Sweep,
    chosen,
    stated,
)
from overparam.settings.general import General


class SgdVsRidge(Block):
    """Section 3.4."""

    dimension: Count = stated("d")
    noise_variance: Positive = stated("Variance of the label noise")
    spectrum_decays: Sweep[NonNegative] = stated("Eigenvalue i is i^-decay")
    target_decays: Sweep[NonNegative] = stated("w*[i] is i^-decay")
    runs: Several = stated("Draws of X for ridge, and simulated runs of SGD")
    sgd_samples: Sweep[Several] = chosen("SGD's sample sizes", size=True)
    max_ridge_samples: Annotated[Count, Field(ge=20)] = chosen(
        "Ridge's grid, of ratio sqrt(2), ends here"
    )
    step_sizes: Annotated[Count, Field(ge=3)] = chosen("Points from 1e-4 / tr H to 2 / tr H")
    penalties: Annotated[Count, Field(ge=3)] = chosen("Points from 1e-4 tr H to 1e4 tr H")
    seed: Index = chosen("Seed")


class TheoryInflation(Block):
    """Theorems 3.3.1 to 3.4.6."""

    sizes: Sweep[Size] = chosen("Ridge's samples for the results on every instance", size=True)
    one_hot_sizes: Sweep[Size] = chosen("SGD's samples in Theorem 3.3.2", size=True)
    gaussian_sizes: Sweep[Size] = chosen(
        "SGD's samples in Theorem 3.4.5, whose d is their square", size=True
    )
    signal_to_noise: Positive = chosen("R^2 of the instances for Results 3.3.1 and 3.4.2 to 3.4.4")
    runs: Several = chosen("Draws of X for each seed")
    seeds: Sweep[Index] = chosen("Seeds", size=True)


class TheoryOrders(Block):
    """Theorems 3.7.1 and 3.7.2, on Figure 3.1's six kinds of problem."""

    dimension: Count = chosen("d")
    sizes: Sweep[Size] = chosen("N", size=True)
    noise_variance: Positive = chosen("Variance of the label noise")
    runs: Several = chosen("Draws of X for each seed")
    seeds: Sweep[Index] = chosen("Seeds", size=True)


class Settings(General):
    """The chapter's blocks."""

    sgd_vs_ridge: SgdVsRidge
    theory_inflation: TheoryInflation
    theory_orders: TheoryOrders
