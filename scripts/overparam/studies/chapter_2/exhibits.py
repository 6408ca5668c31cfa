"""Chapter 2: the settings, what a run costs, and the runs behind each exhibit."""

from collections.abc import Iterator
from functools import partial
from itertools import product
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
from overparam.store.runs import Experiment, Run
from overparam.studies.exhibit import Exhibit, Outcome

SPECTRA = {
    "two_level": "Two levels",
    "polynomial": "Polynomial",
    "logarithmic": "Logarithmic",
    "exponential": "Exponential",
}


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


experiment = partial(Experiment.of, __package__)


def bounds(s: TheoryBounds) -> Iterator[Run]:
    shared = s.model_dump(include={"dimension", "target_decay", "noise_variance"})
    for decay, N, averaging in product(s.spectrum_decays, s.steps, ("all", "tail")):
        burn_in = N if averaging == "tail" else 0
        yield Run(
            experiment("risk_bounds"),
            f"SGD's exact risk and its bounds, N = {N}",
            shared | {"spectrum_decay": decay, "steps": N, "burn_in": burn_in},
            columns={"averaging": averaging, "panel": "power laws"},
            seconds=N * 5e-5,
            memory={"theory_bounds.dimension": 200 * s.dimension},
        )
    for instance in range(s.instances):
        yield Run(
            experiment("random_bounds"),
            f"SGD's exact risk and its bounds on random problem {instance}",
            {"instance": instance, "seed": s.seed},
            columns={"panel": "random"},
        )
    for problem in ("sampling", "bias", "tail", "burn_in"):
        yield Run(
            experiment("special_bounds"),
            f"SGD's exact risk and its bounds on our problem {problem!r}",
            {"problem": problem},
            columns={"panel": "special"},
        )


def rates(s: TheoryRates) -> Iterator[Run]:
    for case, N in product(SPECTRA, s.steps):
        entries = N**1.5 if case == "two_level" else 5 * s.dimension
        yield Run(
            experiment("risk_rate"),
            f"SGD's exact risk on a spectrum of Corollary 2.2.9, N = {N}",
            s.model_dump() | {"case": case, "steps": N},
            columns={"panel": "stepped"},
            seconds=N * (entries + 10000) * 6e-9,
            memory={"theory_rates.dimension or .steps": 150 * entries},
        )
    for case, name in SPECTRA.items():
        yield Run(
            experiment("rate_limit"),
            f"SGD's exact risk up to N = 2^32: {name.lower()}",
            s.model_dump(include={"step_size", "noise_variance"}) | {"case": case},
            columns={"panel": "limit"},
        )
    for case in ("polynomial", "logarithmic", "exponential"):
        yield Run(
            experiment("slack_limit"),
            f"SGD's exact risk and its bounds up to N = 2^32: {case}",
            {"case": case, "step_size": s.step_size},
            columns={"panel": "slack"},
        )


EXHIBITS = [
    Exhibit(
        name="theory_bounds",
        title="Chapter 2: the exact risk between its bounds",
        runs=bounds,
        outcome=Outcome("exact", ("averaging", "part"), ("steps",)),
    ),
    Exhibit(
        name="theory_rates",
        title="Corollary 2.2.9: four spectra and their rates",
        runs=rates,
        outcome=Outcome("risk", ("case",), ("steps",)),
    ),
]
