"""The settings of our additions: the theorems' exhibits, and a user's own problem."""

from typing import Annotated, Literal

from pydantic import Field

from overparam.settings.fields import (
    BelowOne,
    Block,
    Classes,
    Count,
    Fraction,
    Index,
    NonNegative,
    Positive,
    Several,
    Sweep,
    chosen,
)
from overparam.settings.volterra import GaussianProblem

Size = Annotated[Count, Field(ge=8)]


class TheoryBounds(Block):
    """Theorems 2.2.4 to 2.2.11."""

    dimension: Count = chosen("d", size=True)
    spectrum_decays: Sweep[NonNegative] = chosen("Eigenvalue i is i^-decay")
    target_decay: NonNegative = chosen("w*[i] is i^-decay")
    noise_variance: Positive = chosen("Variance of the label noise")
    steps: Sweep[Annotated[Count, Field(ge=500)]] = chosen("N; tail averaging has s = N", size=True)


class TheoryRates(Block):
    """Corollary 2.2.9, with r = 1/2, q = 3/2 and beta = 2."""

    steps: Sweep[Annotated[Size, Field(le=16384)]] = chosen("N", size=True)
    dimension: Count = chosen("Where the infinite spectra are cut; checked against 4 times that")
    step_size: Annotated[Positive, Field(le=0.098)] = chosen(
        "Below 1 / (3 tr H) for every spectrum"
    )
    noise_variance: Positive = chosen("Variance of the label noise")


class TheoryInflation(Block):
    """Theorems 3.3.1 to 3.4.6."""

    sizes: Sweep[Size] = chosen("N = d for the results on every instance", size=True)
    one_hot_sizes: Sweep[Size] = chosen("SGD's samples in Theorem 3.3.2", size=True)
    gaussian_sizes: Sweep[Annotated[Size, Field(le=128)]] = chosen(
        "SGD's samples in Theorem 3.4.5, whose d is their square", size=True
    )
    runs: Several = chosen("Draws of X for each seed")
    seeds: Sweep[Index] = chosen("Seeds", size=True)


class TheoryNtrf(Block):
    """Theorems 5.3.3 to 5.3.5."""

    classes: Classes = chosen("The two digits")
    layers: Several = chosen("L")
    width: Several = chosen("m, where it is not swept", size=True)
    examples: Annotated[Several, Field(le=3000)] = chosen("n, where it is not swept", size=True)
    radii: Sweep[Positive] = chosen("R")
    max_iterations: Count = chosen("GD's most steps against the NTRF class", size=True)
    iterations: Count = chosen("GD's steps before it is tested; each is 1 / (L m)", size=True)
    widths: Sweep[Several] = chosen("Widths for the linearisation error", size=True)
    linearisation_radius: Positive = chosen("R for the linearisation error")
    samples: Sweep[Several] = chosen("Sample sizes for the test errors", size=True)
    seeds: Sweep[Index] = chosen("Seeds", size=True)


class TheoryConvex(Block):
    """Theorem 6.3.2. The data, the seeds and the CNN are those of `cubic_cnn`."""

    penalty: Positive = chosen("lambda of the linear model")
    adam_step_size: Positive = chosen("Adam's first learning rate")
    half_life: Count = chosen("Adam's rate is divided by 1 + k / half_life")
    tolerance: Positive = chosen("A run stops at this gradient norm")
    max_iterations: Count = chosen("Or after this many iterations")


class TheoryAdamSweep(Block):
    """Section 6.6: sweeps around `cubic_cnn`. AdamW and sign descent use Adam's learning rate."""

    batch_sizes: Sweep[Count] = chosen("Batch sizes, beside the full batch")
    feature_noises: Sweep[BelowOne] = chosen("Values of alpha, beside Table 6.2's")
    penalties: Sweep[NonNegative] = chosen("Values of lambda, beside Table 6.2's")
    duration: Fraction = chosen(
        "Iterations are multiplied by this, and step sizes divided", size=True
    )
    seeds: Sweep[Index] = chosen("Seeds", size=True)


class TheoryVolterra(GaussianProblem):
    """Theorems 4 and 7."""

    samples: Sweep[Several] = chosen("The sizes n", size=True)
    step_size: Positive = chosen("gamma")
    step_decay: Positive = chosen("The decaying step is gamma / (1 + step_decay k)")
    momentum: BelowOne = chosen("Delta")
    batch_fraction: Fraction = chosen("zeta")
    digits: Annotated[Several, Field(le=30000)] = chosen(
        "MNIST digits, regressed on parity", size=True
    )
    digits_step_size: Positive = chosen("gamma on MNIST, where |A| = 1")
    digits_batch_fraction: Fraction = chosen("zeta on MNIST")
    tuning_samples: Several = chosen("n for the search over gamma and Delta", size=True)
    tuning_step_sizes: Sweep[Positive] = chosen("Values of gamma")
    tuning_momenta: Sweep[BelowOne] = chosen("Values of Delta")


class Custom(Block):
    """Your own regression problem."""

    path: str | None = chosen("An .npz with the arrays X and the target, or a CSV with a header")
    target: str = chosen("The target's column or array")
    decimal: Literal[".", ","] = chosen("The CSV's decimal mark")
    standardise: bool = chosen("Scale the features to equal variance; they are always centred")
    noise_variance: NonNegative | None = chosen("The label noise; by default from the residual")
    samples: Sweep[Several] = chosen("Sample sizes at which SGD and ridge are compared")
    ridge_runs: Several = chosen("Draws of X for ridge")
    method: Literal["sgd", "momentum", "nesterov", "nesterov_convex"] = chosen(
        "The mini-batch method: sgd, momentum, nesterov or nesterov_convex"
    )
    step_size: Positive = chosen("Its gamma, for |A| = 1")
    momentum: BelowOne = chosen("Its Delta")
    batch_fraction: Fraction = chosen("Its zeta")
    steps: Count = chosen("Its steps")
    runs: Several = chosen("Its simulated runs")
    seed: Index = chosen("Seed")
