"""The Volterra paper's exhibits, and the runs behind them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from overparam.errors import UserError
from overparam.store.runs import Data, Experiment, Run
from overparam.studies.exhibit import Exhibit, Outcome, unknown
from overparam.studies.sources import file_data, images, user_file
from overparam.studies.volterra import costs
from overparam.studies.volterra.names import METHODS
from overparam.studies.volterra.settings import (
    Concentration,
    GaussianProblem,
    Settings,
    TheoryVolterra,
)

GAUSSIAN = Experiment("volterra_gaussian", "overparam.studies.volterra.train:volterra_gaussian")
CONTROLS = Experiment("volterra_controls", "overparam.studies.volterra.train:volterra_controls")
DIGITS = Experiment("volterra_digits", "overparam.studies.volterra.train:volterra_digits")
TUNING = Experiment("volterra_tuning", "overparam.studies.volterra.train:volterra_tuning")
RESOLVENT_ENTRIES = Experiment(
    "resolvent_entries", "overparam.studies.volterra.train_resolvent:resolvent_entries"
)
ASSUMPTIONS = Experiment(
    "volterra_assumptions", "overparam.studies.volterra.train_assumptions:volterra_assumptions"
)
METHOD_SETTINGS = ("method", "step_size", "step_decay", "momentum", "batch_fraction", "steps")
SEEDS_APART = 1000  # Between the problems of one seed, so that nearby seeds share none.
# The settings that version 1's keys have no entry for, at the values that it ran.
VERSION_1 = {
    "scaling": "standardised",
    "features": "standardised",
    "contour_points": 0,
    "contour_norm": 1,
}


def loss_concentration(settings: Settings) -> Iterator[Run]:
    s = settings.concentration
    for (n, number), method in product(_problems(s), ("momentum", "nesterov")):
        yield from gaussian(s, n, number, method)


def risk_concentration(settings: Settings) -> Iterator[Run]:
    s = settings.concentration
    for n, number in _problems(s):
        yield from gaussian(s, n, number, "momentum")


def gaussian(
    s: Concentration | TheoryVolterra,
    n: int,
    number: int,
    method: str,
    followed: str = "risk",
    step_decay: float = 0.0,
    **columns: str,
) -> Iterator[Run]:
    """Runs of one method on the Gaussian problem `number` of size n, then its wrong predictions."""
    stepping = s.model_dump(include={"step_size", "momentum", "batch_fraction"})
    problem = _problem(s, n)
    if number:
        problem |= {"seed": s.seed + SEEDS_APART * number, "runs": max(2, s.runs // 5)}
    d = problem["dimension"]
    run = Run(
        GAUSSIAN,
        f"{METHODS[columns.get('series', method)]} on Gaussian problem {number}, n = {n}",
        problem | stepping | {"method": method, "followed": followed, "step_decay": step_decay},
        columns={"problem": number, **columns},
        rounded={"ratio": (s.ratio, d / n), **_whole_rows(s.batch_fraction, n)},
        **costs.gaussian(s, n, d, problem["runs"]),
    )
    yield run
    method_settings = {key: run.settings[key] for key in METHOD_SETTINGS}
    rest = {k: v for k, v in run.settings.items() if k not in (*METHOD_SETTINGS, "runs")}
    yield replace(
        run,
        experiment=CONTROLS,
        says=f"Wrong predictions, as controls: {run.says}",
        settings=method_settings | {"problem": rest},
        **costs.gaussian(s, n, d, runs=0),
    )


def resolvent(settings: Settings) -> Iterator[Run]:
    s = settings.resolvent
    sources = {
        name: images(settings, name, "resolvent.samples", max(s.samples))
        for name in ("mnist", "cifar10")
    }
    if s.cifar5m:
        sources["cifar10"] = _cifar5m(s.cifar5m, max(s.samples))
    else:
        sources["cifar10"] = _for_cifar5m(sources["cifar10"])
    for (name, data), features, n in product(sources.items(), (0, s.random_features), s.samples):
        shared = s.model_dump(include={"z", "percentile", "draws", "seed"})
        later = s.model_dump(include=set(VERSION_1))
        shared |= {key: value for key, value in later.items() if value != VERSION_1[key]}
        if not features:
            shared.pop("features", None)
        yield Run(
            RESOLVENT_ENTRIES,
            f"The resolvent of {n} images' {'features' if features else 'pixels'}, {data.label}",
            shared | {"samples": n, "random_features": features},
            data,
            columns={"dataset": name, **later},
            **costs.resolvent(s, n, features),
        )


def assumptions(settings: Settings) -> Iterator[Run]:
    s = settings.theory_assumptions
    for name, features, n in product(("cifar10", "mnist"), (0, s.random_features), s.samples):
        data = images(settings, name, "theory_assumptions.samples", max(s.samples))
        inputs = "features" if features else "pixels"
        yield Run(
            ASSUMPTIONS,
            f"Assumptions 3 to 5 on {n} images' {inputs}, {data.label}",
            s.model_dump() | {"samples": n, "random_features": features},
            _for_cifar5m(data) if name == "cifar10" else data,
            columns={"dataset": name},
            **costs.assumptions(s, n, features),
        )


def theorem_7(settings: Settings) -> Iterator[Run]:
    s = settings.theory_volterra
    for (n, number), series in product(_problems(s), METHODS):
        method, decay = ("momentum", s.step_decay) if series == "decaying" else (series, 0.0)
        yield from gaussian(
            s, n, number, method, "distance", decay, panel="gaussian", series=series
        )

    shared = s.model_dump(include={"penalty", "momentum", "steps", "seed"})
    shared |= {"step_size": s.digits_step_size, "batch_fraction": s.digits_batch_fraction}
    yield Run(
        DIGITS,
        f"Heavy-ball momentum on {s.digits} digits",
        shared | {"samples": s.digits, "runs": s.digits_runs, "method": "momentum"},
        images(settings, "mnist", "theory_volterra.digits", s.digits),
        columns={"panel": "digits", "problem": 0},
        rounded=_whole_rows(s.digits_batch_fraction, s.digits),
        **costs.digits(s),
    )

    problem = _problem(s, n := s.tuning_samples) | {"batch_fraction": s.batch_fraction}
    yield Run(
        TUNING,
        "Heavy-ball momentum over a grid of step sizes and momenta",
        problem | {"step_sizes": s.tuning_step_sizes, "momenta": s.tuning_momenta},
        columns={"panel": "tuning", "problem": 0},
        rounded=_whole_rows(s.batch_fraction, n),
        **costs.tuning(s, n, int(problem["dimension"])),
    )


def _problems(s: Concentration | TheoryVolterra) -> list[tuple[int, int]]:
    """Each size n, with the number of each of its problems."""
    counts = {n: s.problems if n <= s.problems_up_to else 1 for n in s.samples}
    return [(n, number) for n, count in counts.items() for number in range(count)]


def _problem(s: GaussianProblem, n: int) -> dict[str, Any]:
    """The settings that every experiment on the Gaussian problem takes."""
    names = set(GaussianProblem.model_fields) - {"ratio", "problems", "problems_up_to"}
    return s.model_dump(include=names) | {"samples": n, "dimension": max(1, round(s.ratio * n))}


def _whole_rows(fraction: float, n: int) -> dict[str, tuple[float, float]]:
    return {"batch_fraction": (fraction, max(1, round(fraction * n)) / n)}


def _for_cifar5m(cifar10: Data) -> Data:
    note = f"{cifar10.stand_in} CIFAR-10 replaces the paper's CIFAR-5M.".strip()
    return replace(cifar10, stand_in=note, alike=not cifar10.stand_in)


def _cifar5m(typed: str, needed: int) -> Data:
    from overparam.datasets.npz import header  # numpy is slow to import.

    path = user_file("resolvent.cifar5m", typed)
    shape, fortran_order, dtype = header(path, "X")
    if shape[1:] != (32, 32, 3) or dtype != "uint8" or fortran_order or shape[0] < needed:
        raise UserError(
            f"{path}: X must be uint8 in C order, with the shape (N, 32, 32, 3) and N of {needed} "
            f"or more. It is {dtype}, with the shape {shape}."
        )
    return file_data("cifar5m", "CIFAR-5M", path, megabytes=400)


LATER_COLUMNS = {
    "problem": 0,
    **unknown("psi_noiseless", "psi_doubled", "omega_noiseless", "omega_doubled"),
}
EXHIBITS = [
    Exhibit(
        "volterra_fig_1",
        "Volterra Figure 1: the loss around Psi",
        loss_concentration,
        ("concentration",),
        draw="overparam.studies.volterra.plots:volterra_fig_1",
        outcome=Outcome("loss", ("method", "samples"), ("step",)),
        summary="overparam.studies.volterra.summary:with_controls",
        before_recording="overparam.studies.volterra.summary:in_single_precision",
        later_columns=LATER_COLUMNS,
    ),
    Exhibit(
        "volterra_fig_2",
        "Volterra Figure 2: the resolvent's entries",
        resolvent,
        ("resolvent",),
        draw="overparam.studies.volterra.plots_resolvent:volterra_fig_2",
        outcome=Outcome("value", ("series",), ("samples",)),
        summary="overparam.studies.volterra.summary:volterra_fig_2",
        later_columns=unknown("contour_value", "contour_norm"),
    ),
    Exhibit(
        "volterra_fig_3",
        "Volterra Figure 3: the risk around Omega",
        risk_concentration,
        ("concentration",),
        draw="overparam.studies.volterra.plots:volterra_fig_3",
        outcome=Outcome("statistic", ("samples",), ("step",)),
        summary="overparam.studies.volterra.summary:with_controls",
        borrows=True,
        before_recording="overparam.studies.volterra.summary:in_single_precision",
        later_columns=LATER_COLUMNS,
    ),
    Exhibit(
        "theory_volterra",
        "Volterra Theorems 4 and 7 in use",
        theorem_7,
        ("theory_volterra",),
        draw="overparam.studies.volterra.plots:theory_volterra",
        outcome=Outcome("loss", ("series",), ("samples", "step")),
        summary="overparam.studies.volterra.summary:with_controls",
        addition=True,
        before_recording="overparam.studies.volterra.summary:in_single_precision",
        later_columns=LATER_COLUMNS,
    ),
    Exhibit(
        "theory_assumptions",
        "Volterra Assumptions 3 to 5 on images",
        assumptions,
        ("theory_assumptions",),
        draw="overparam.studies.volterra.plots_assumptions:theory_assumptions",
        outcome=Outcome("diagonal", ("dataset", "random_features"), ("samples",)),
        addition=True,
    ),
]
