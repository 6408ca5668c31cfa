"""The Volterra paper's exhibits, and the runs behind them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from overparam.errors import UserError
from overparam.store.runs import Data, Experiment, Run
from overparam.studies.exhibit import Exhibit, Outcome, unknown
from overparam.studies.sources import file_data, images, user_file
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
METHOD_SETTINGS = ("method", "step_size", "step_decay", "momentum", "batch_fraction", "steps")
# The settings that version 1's keys have no entry for, at the values that it ran.
VERSION_1 = {
    "scaling": "standardised",
    "features": "standardised",
    "contour_points": 0,
    "contour_norm": 1,
}


def loss_concentration(settings: Settings) -> Iterator[Run]:
    s = settings.concentration
    for n, method in product(s.samples, ("momentum", "nesterov")):
        yield from gaussian(s, n, method)


def risk_concentration(settings: Settings) -> Iterator[Run]:
    s = settings.concentration
    for n in s.samples:
        yield from gaussian(s, n, "momentum")


def gaussian(
    s: Concentration | TheoryVolterra,
    n: int,
    method: str,
    followed: str = "risk",
    step_decay: float = 0.0,
    **columns: str,
) -> Iterator[Run]:
    """Runs of one method on the Gaussian problem of size n, then its wrong predictions."""
    own = _problem(s, n) | s.model_dump(include={"step_size", "momentum", "batch_fraction"})
    d, block = own["dimension"], "theory_volterra" if columns else "concentration"
    run = Run(
        GAUSSIAN,
        f"{METHODS[columns.get('series', method)]} on a Gaussian problem, n = {n}",
        own | {"method": method, "followed": followed, "step_decay": step_decay},
        seconds=n * d * (n * 5e-10 + s.steps * s.runs * 1.5e-10),
        memory=_memory(s, block, "samples and .ratio", n, d),
        columns=dict(columns),
        rounded={"ratio": (s.ratio, d / n), **_whole_rows(s.batch_fraction, n)},
    )
    yield run
    method_settings = {key: run.settings[key] for key in METHOD_SETTINGS}
    problem = {k: v for k, v in run.settings.items() if k not in (*METHOD_SETTINGS, "runs")}
    yield replace(
        run,
        experiment=CONTROLS,
        says=f"Wrong predictions, as controls: {run.says}",
        settings=method_settings | {"problem": problem},
        seconds=n * d * n * 5e-10,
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
        cifar = sources["cifar10"]
        note = f"{cifar.stand_in} CIFAR-10 replaces the paper's CIFAR-5M.".strip()
        sources["cifar10"] = replace(cifar, stand_in=note, alike=not cifar.stand_in)
    for (name, data), features, n in product(sources.items(), (0, s.random_features), s.samples):
        own = s.model_dump(include={"z", "percentile", "draws", "seed"})
        later = s.model_dump(include=set(VERSION_1))
        own |= {key: value for key, value in later.items() if value != VERSION_1[key]}
        if not features:
            own.pop("features", None)
        yield Run(
            RESOLVENT_ENTRIES,
            f"The resolvent of {n} images' {'features' if features else 'pixels'}, {data.label}",
            own | {"samples": n, "random_features": features},
            data,
            seconds=s.draws * (0.05 + n * 2e-4 + n**3 * (4 + s.contour_points) * 8e-11),
            memory={
                "resolvent.samples": 64 * n * (n + 2000),
                "resolvent.random_features": 32 * features * (n + 3072),
            },
            columns={"dataset": name, **later},
        )


def theorem_7(settings: Settings) -> Iterator[Run]:
    s = settings.theory_volterra
    for n, series in product(s.samples, METHODS):
        method, decay = ("momentum", s.step_decay) if series == "decaying" else (series, 0.0)
        yield from gaussian(s, n, method, "distance", decay, panel="gaussian", series=series)

    own = s.model_dump(include={"penalty", "momentum", "steps", "runs", "seed"})
    own |= {"step_size": s.digits_step_size, "batch_fraction": s.digits_batch_fraction}
    yield Run(
        DIGITS,
        f"Heavy-ball momentum on {s.digits} digits",
        own | {"samples": s.digits, "method": "momentum"},
        images(settings, "mnist", "theory_volterra.digits", s.digits),
        seconds=s.digits * 4e-4,
        memory=_memory(s, "theory_volterra", "digits", s.digits, 784),
        columns={"panel": "digits"},
        rounded=_whole_rows(s.digits_batch_fraction, s.digits),
    )

    own = _problem(s, n := s.tuning_samples) | {"batch_fraction": s.batch_fraction}
    yield Run(
        TUNING,
        "Heavy-ball momentum over a grid of step sizes and momenta",
        own | {"step_sizes": s.tuning_step_sizes, "momenta": s.tuning_momenta},
        seconds=n**2 * 2e-5,
        memory=_memory(s, "theory_volterra", "tuning_samples and .ratio", n, own["dimension"]),
        columns={"panel": "tuning"},
        rounded=_whole_rows(s.batch_fraction, n),
    )


def _problem(s: GaussianProblem, n: int) -> dict[str, Any]:
    """The settings that every experiment on the Gaussian problem takes."""
    shared = s.model_dump(include=set(GaussianProblem.model_fields) - {"ratio"})
    return shared | {"samples": n, "dimension": max(1, round(s.ratio * n))}


def _whole_rows(fraction: float, n: int) -> dict[str, tuple[float, float]]:
    return {"batch_fraction": (fraction, max(1, round(fraction * n)) / n)}


def _memory(s: GaussianProblem, block: str, sizes: str, n: int, d: int) -> dict[str, float]:
    return {
        f"{block}.{sizes}": 64 * n * d,
        f"{block}.runs and .steps": s.runs * (40 * (n + d) + 200 * s.steps) + 1500 * s.steps,
    }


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


NO_CONTROLS = unknown("psi_noiseless", "psi_doubled", "omega_noiseless", "omega_doubled")
EXHIBITS = [
    Exhibit(
        "volterra_fig_1",
        "Volterra Figure 1: the loss around Psi",
        loss_concentration,
        ("concentration",),
        draw="overparam.studies.volterra.plots:volterra_fig_1",
        outcome=Outcome("loss", ("method", "samples"), ("step",)),
        summary="overparam.studies.volterra.summary:with_controls",
        later_columns=NO_CONTROLS,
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
        later_columns=NO_CONTROLS,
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
        later_columns=NO_CONTROLS,
    ),
]
