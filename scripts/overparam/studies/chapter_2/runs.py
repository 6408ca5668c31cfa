"""Chapter 2's exhibits, and the runs behind them."""

from collections.abc import Iterator
from itertools import product

from overparam.store.runs import Experiment, Run
from overparam.studies.chapter_2 import costs
from overparam.studies.chapter_2.names import SPECTRA
from overparam.studies.chapter_2.settings import Settings
from overparam.studies.exhibit import Exhibit, Outcome, unknown

RISK_BOUNDS = Experiment("risk_bounds", "overparam.studies.chapter_2.train:risk_bounds")
RANDOM_BOUNDS = Experiment("random_bounds", "overparam.studies.chapter_2.train:random_bounds")
SPECIAL_BOUNDS = Experiment("special_bounds", "overparam.studies.chapter_2.train:special_bounds")
RATE_LIMIT = Experiment("rate_limit", "overparam.studies.chapter_2.train:rate_limit")
SLACK_LIMIT = Experiment("slack_limit", "overparam.studies.chapter_2.train:slack_limit")
RISK_RATE = Experiment("risk_rate", "overparam.studies.chapter_2.train:risk_rate")
WRONG_BOUNDS = [  # The columns of the controls.
    *(
        f"{bound}_without_{term}"
        for bound in ("upper", "large_step", "crude")
        for term in ("bias", "sampling", "tail")
    ),
    *("lower_every_dimension", "lower_whole_signal", "lower_as_printed"),
]


def bounds(settings: Settings) -> Iterator[Run]:
    s = settings.theory_bounds
    shared = s.model_dump(include={"dimension", "target_decay", "noise_variance"})
    for decay, N, averaging in product(s.spectrum_decays, s.steps, ("all", "tail")):
        burn_in = N if averaging == "tail" else 0
        yield Run(
            RISK_BOUNDS,
            f"SGD's exact risk and its bounds, N = {N}",
            shared | {"spectrum_decay": decay, "steps": N, "burn_in": burn_in},
            columns={"averaging": averaging, "panel": "power laws"},
            **costs.risk_bounds(s, N),
        )
    for instance in range(s.instances):
        yield Run(
            RANDOM_BOUNDS,
            f"SGD's exact risk and its bounds on random problem {instance}",
            {"instance": instance, "seed": s.seed},
            columns={"panel": "random"},
        )
    for problem in ("sampling", "bias", "tail", "burn_in"):
        yield Run(
            SPECIAL_BOUNDS,
            f"SGD's exact risk and its bounds on our problem {problem!r}",
            {"problem": problem},
            columns={"panel": "special"},
        )


def rates(settings: Settings) -> Iterator[Run]:
    s = settings.theory_rates
    for case, N in product(SPECTRA, s.steps):
        yield Run(
            RISK_RATE,
            f"SGD's exact risk on a spectrum of Corollary 2.2.9, N = {N}",
            s.model_dump() | {"case": case, "steps": N},
            columns={"panel": "stepped"},
            **costs.risk_rate(s, case, N),
        )
    for case, name in SPECTRA.items():
        yield Run(
            RATE_LIMIT,
            f"SGD's exact risk up to N = 2^32: {name.lower()}",
            s.model_dump(include={"step_size", "noise_variance"}) | {"case": case},
            columns={"panel": "limit"},
        )
    for case in ("polynomial", "logarithmic", "exponential"):
        yield Run(
            SLACK_LIMIT,
            f"SGD's exact risk and its bounds up to N = 2^32: {case}",
            {"case": case, "step_size": s.step_size},
            columns={"panel": "slack"},
        )


EXHIBITS = [
    Exhibit(
        "theory_bounds",
        "Chapter 2: the exact risk between its bounds",
        bounds,
        ("theory_bounds",),
        draw="overparam.studies.chapter_2.plots:theory_bounds",
        outcome=Outcome("exact", ("averaging", "part"), ("steps",)),
        addition=True,
        later_columns={"panel": "power laws", **unknown("instance", *WRONG_BOUNDS)},
    ),
    Exhibit(
        "theory_rates",
        "Corollary 2.2.9: four spectra and their rates",
        rates,
        ("theory_rates",),
        draw="overparam.studies.chapter_2.plots:theory_rates",
        outcome=Outcome("risk", ("case",), ("steps",)),
        addition=True,
        later_columns={"panel": "stepped", **unknown("slower_risk", "part")},
    ),
]
