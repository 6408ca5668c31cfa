"""The settings of the Volterra paper's exhibits."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from overparam.settings.fields import (
    LARGEST,
    BelowOne,
    Block,
    Count,
    Fraction,
    Index,
    NonNegative,
    Optional,
    Positive,
    Several,
    Sweep,
    chosen,
    stated,
)
from overparam.settings.general import General


def _point(value: Any) -> float | str:
    """A real z as a number, and a complex one as text, which JSON can hold."""
    try:
        z = complex(str(value).replace(" ", "").replace("i", "j"))
    except ValueError:
        raise ValueError("must be a number, such as -0.5 or 1+1j") from None
    if not (abs(z) < LARGEST and (z.imag or z.real < 0)):
        raise ValueError("must be below 0 or off the real line, and finite")
    return str(z).strip("()") if z.imag else z.real


class GaussianProblem(Block):
    """The generative model of section 1.2.1."""

    ratio: Positive = chosen("d / n")
    signal: Positive = chosen("E|beta|^2")
    noise: NonNegative = chosen("d times the variance of the label noise")
    start: NonNegative = chosen("E|x_0|^2")
    penalty: NonNegative = chosen("delta")
    steps: Count = chosen("Steps", size=True)
    runs: Several = chosen("Simulated runs on the first problem, which is drawn", size=True)
    problems: Annotated[Count, Field(le=100)] = chosen(
        "Problems of each size. All but the first have a fifth as many runs", size=True
    )
    problems_up_to: Several = chosen("A larger n has only the first problem", size=True)
    seed: Annotated[Index, Field(lt=2**63 - 10**5)] = chosen("Seed")


class Concentration(GaussianProblem):
    """Figures 1 and 3. Figure 3 states no settings, and reuses Figure 1's."""

    momentum: BelowOne = stated("Delta")
    step_size: Positive = stated("gamma")
    batch_fraction: Fraction = stated("zeta")
    samples: Sweep[Several] = chosen("The sizes n", size=True)


class Resolvent(Block):
    """Figure 2."""

    samples: Sweep[Several] = stated("The sizes n", size=True)
    random_features: Count = stated("Random features; we chose ReLU")
    percentile: Annotated[Positive, Field(le=100)] = stated("Where MNIST's entries are cut")
    cifar5m: Optional[str] = chosen("A CIFAR-5M part (.npz); without one, CIFAR-10 takes its place")
    scaling: Literal["standardised", "unit_rows"] = chosen(
        "Pixels: standardised to a mean squared row norm of 1, or raw in unit_rows"
    )
    features: Literal["plain", "standardised"] = chosen(
        "Random features: plain, relu(A W) / sqrt(their number), or standardised"
    )
    z: Annotated[float | str, BeforeValidator(_point)] = chosen(
        "The single point, such as -0.5 or 1+1j. The default was fitted to the published points"
    )
    contour_points: Annotated[Index, Field(le=1000)] = chosen(
        "Points on the upper half of Assumption 3's contour"
    )
    contour_norm: Positive = chosen("|A| on the contour, which Assumption 1 needs bounded")
    draws: Count = chosen("Random subsets of each size", size=True)
    seed: Index = chosen("Seed")


class TheoryVolterra(GaussianProblem):
    """Theorems 4 and 7."""

    samples: Sweep[Several] = chosen("The sizes n", size=True)
    step_size: Positive = chosen("gamma")
    step_decay: Positive = chosen("The decaying step is gamma / (1 + step_decay k)")
    momentum: BelowOne = chosen("Delta")
    batch_fraction: Fraction = chosen("zeta")
    digits: Several = chosen("MNIST digits, regressed on parity", size=True)
    digits_runs: Several = chosen("Simulated runs on MNIST", size=True)
    digits_step_size: Positive = chosen("gamma on MNIST, where |A| = 1")
    digits_batch_fraction: Fraction = chosen("zeta on MNIST")
    tuning_samples: Several = chosen("n for the search over gamma and Delta", size=True)
    tuning_step_sizes: Sweep[Positive] = chosen("Values of gamma")
    tuning_momenta: Sweep[BelowOne] = chosen("Values of Delta")


class TheoryAssumptions(Block):
    """The conditions of Assumptions 3 to 5 that Figure 2 does not plot, on its kinds of data."""

    samples: Sweep[Several] = chosen("The sizes n", size=True)
    random_features: Count = chosen("Random ReLU features")
    scaling: Literal["standardised", "unit_rows"] = chosen("Pixels, as in `resolvent`")
    contour_points: Annotated[Several, Field(le=100)] = chosen(
        "Points on the upper half of the contour"
    )
    draws: Count = chosen("Random subsets of each size", size=True)
    seed: Index = chosen("Seed")


class Settings(General):
    """The paper's blocks."""

    concentration: Concentration
    resolvent: Resolvent
    theory_volterra: TheoryVolterra
    theory_assumptions: TheoryAssumptions
