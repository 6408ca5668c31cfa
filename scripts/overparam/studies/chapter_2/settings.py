"""Chapter 2's settings. It has no experiment of its own, so all are ours."""

from typing import Annotated

from pydantic import Field

from overparam.settings.fields import (
    Block,
    Count,
    Index,
    NonNegative,
    Positive,
    Size,
    Sweep,
    chosen,
)
from overparam.settings.general import General


class TheoryBounds(Block):
    """Theorems 2.2.4 to 2.2.11."""

    dimension: Count = chosen("d", size=True)
    spectrum_decays: Sweep[NonNegative] = chosen("Eigenvalue i is i^-decay")
    target_decay: NonNegative = chosen("w*[i] is i^-decay")
    noise_variance: Positive = chosen("Variance of the label noise")
    steps: Sweep[Annotated[Count, Field(ge=500)]] = chosen("N; tail averaging has s = N", size=True)
    instances: Annotated[Count, Field(le=10000)] = chosen(
        "Random problems on which each bound is also judged", size=True
    )
    seed: Index = chosen("Seed of those problems")


class TheoryRates(Block):
    """Corollary 2.2.9, with r = 1/2, q = 3/2 and beta = 2."""

    steps: Sweep[Size] = chosen("N", size=True)
    dimension: Count = chosen("Where the infinite spectra are cut; checked against 4 times that")
    step_size: Annotated[Positive, Field(le=0.098)] = chosen(
        "Below 1 / (3 tr H) for every spectrum"
    )
    noise_variance: Positive = chosen("Variance of the label noise")


class Settings(General):
    """The chapter's blocks."""

    theory_bounds: TheoryBounds
    theory_rates: TheoryRates
