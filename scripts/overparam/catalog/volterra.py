"""The runs behind the Volterra paper's exhibits."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from overparam.catalog.sources import file_data, images, user_file
from overparam.errors import UserError
from overparam.pipeline.runs import Data, Run
from overparam.settings.additions import TheoryVolterra
from overparam.settings.model import Settings
from overparam.settings.volterra import Concentration, GaussianProblem


def loss_concentration(settings: Settings) -> Iterator[Run]:
    s = settings.concentration
    return (gaussian(s, n, method) for n in s.samples for method in ("momentum", "nesterov"))


def risk_concentration(settings: Settings) -> Iterator[Run]:
    s = settings.concentration
    return (gaussian(s, n, "momentum") for n in s.samples)


def gaussian(
    s: Concentration | TheoryVolterra,
    n: int,
    method: str,
    followed: str = "risk",
    step_decay: float = 0.0,
    **columns: str,
) -> Run:
    """Runs of one method on the Gaussian problem of size n."""
    own = gaussian_problem(s, n) | s.model_dump(include={"step_size", "momentum", "batch_fraction"})
    own |= {"method": method, "followed": followed, "step_decay": step_decay}
    cells = n * own["dimension"]
    seconds = cells * (n * 5e-10 + s.steps * s.runs * 1.5e-10)
    return Run("volterra_gaussian", own, None, seconds, 1000 + cells // 15000, dict(columns))


def gaussian_problem(s: GaussianProblem, n: int) -> dict[str, Any]:
    """The settings that every experiment on the Gaussian problem takes."""
    shared = s.model_dump(include=set(GaussianProblem.model_fields) - {"ratio"})
    return shared | {"samples": n, "dimension": max(1, round(s.ratio * n))}


def resolvent(settings: Settings) -> Iterator[Run]:
    s = settings.resolvent
    sources = {
        name: images(settings, name, "resolvent.samples", max(s.samples))
        for name in ("mnist", "cifar10")
    }
    if s.cifar5m:
        sources["cifar10"] = _cifar5m(s.cifar5m, max(s.samples))
    for (name, data), features, n in product(sources.items(), (0, s.random_features), s.samples):
        own = s.model_dump(include={"z", "percentile", "draws", "seed"})
        yield Run(
            "resolvent_entries",
            own | {"samples": n, "random_features": features},
            data,
            seconds=s.draws * (0.05 + n * 2e-4 + n**2 * 3e-7),
            megabytes=1500 + n**2 // 27000,
            columns={"dataset": name},
        )


def _cifar5m(typed: str, needed: int) -> Data:
    from overparam.datasets.npz import header  # numpy is slow to import.

    path = user_file("resolvent.cifar5m", typed)
    shape, fortran_order, dtype = header(path, "X")
    if shape[1:] != (32, 32, 3) or dtype != "uint8" or fortran_order or shape[0] < needed:
        raise UserError(
            f"{path}: X must be uint8 in C order, with the shape (N, 32, 32, 3) and N of {needed} "
            f"or more. It is {dtype}, with the shape {shape}."
        )
    return file_data("cifar5m", "CIFAR-5M", path)
