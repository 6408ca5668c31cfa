"""The Volterra paper's experiments: simulations beside Psi, and the resolvent of images."""

from functools import lru_cache, reduce
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F

from overparam.datasets.images import Images
from overparam.datasets.npz import leading_rows
from overparam.numerics.seeding import generator, seed_from
from overparam.store.tracker import Tracker
from overparam.volterra.assumptions import left_sides
from overparam.volterra.comparison import compare, wrong_predictions
from overparam.volterra.gaussian import draw_problem
from overparam.volterra.methods import schedule
from overparam.volterra.problem import Modes, Problem, checked, decompose
from overparam.volterra.resolvent import contour, off_diagonal, resolvent, standardised


def volterra_gaussian(
    *,
    samples: int,
    dimension: int,
    signal: float,
    noise: float,
    start: float,
    penalty: float,
    followed: str,
    method: str,
    step_size: float,
    step_decay: float,
    momentum: float,
    batch_fraction: float,
    steps: int,
    runs: int,
    seed: int,
) -> pd.DataFrame:
    """One row per run and step. Step k has the size `step_size` / (1 + `step_decay` k)."""
    return compare(
        *_problem(samples, dimension, signal, noise, start, penalty, followed, seed),
        method=method,
        step_size=[step_size / (1 + step_decay * k) for k in range(steps)],
        momentum=momentum,
        batch_fraction=batch_fraction,
        steps=steps,
        runs=runs,
        seed=seed_from("batches", method, samples, seed),
    )


def volterra_controls(
    *,
    problem: dict[str, Any],
    method: str,
    step_size: float,
    step_decay: float,
    momentum: float,
    batch_fraction: float,
    steps: int,
) -> pd.DataFrame:
    """One row per step: the wrong predictions for the runs of `volterra_gaussian`."""
    plan = schedule(
        method, [step_size / (1 + step_decay * k) for k in range(steps)], steps, momentum
    )
    return wrong_predictions(_problem(**problem)[1], plan, batch_fraction)


@lru_cache(maxsize=1)
def _problem(
    samples: int,
    dimension: int,
    signal: float,
    noise: float,
    start: float,
    penalty: float,
    followed: str,
    seed: int,
) -> tuple[Problem, Modes]:
    """Shared by the runs of one job that differ only in the method."""
    draws = generator("gaussian problem", samples, dimension, seed)
    drawn = draw_problem(
        samples, dimension, signal=signal, noise=noise, start=start, generator=draws
    )
    statistic = drawn.population_risk() if followed == "risk" else drawn.distance_to_signal()
    problem = checked(drawn.A, drawn.b, penalty, drawn.x0, statistic)
    return problem, decompose(problem)


def volterra_digits(
    *,
    data: Images,
    samples: int,
    penalty: float,
    method: str,
    step_size: float,
    momentum: float,
    batch_fraction: float,
    steps: int,
    runs: int,
    seed: int,
) -> pd.DataFrame:
    """One row per run and step. A is centred, and A and b have norm 1, as Assumption 1 allows."""
    pixels = torch.from_numpy(data.train_images[:samples]).flatten(1).double()
    A, b = pixels - pixels.mean(0), torch.from_numpy(data.train_labels[:samples] % 2 - 0.5)
    problem = checked(A / torch.linalg.eigvalsh(A.T @ A)[-1].sqrt(), b / b.norm(), penalty)
    modes, plan = decompose(problem), schedule(method, step_size, steps, momentum)
    paths = compare(
        problem,
        modes,
        method=method,
        step_size=step_size,
        momentum=momentum,
        batch_fraction=batch_fraction,
        steps=steps,
        runs=runs,
        seed=seed_from("digit batches", method, seed),
    )
    return paths.merge(wrong_predictions(modes, plan, batch_fraction), on="step")


def volterra_tuning(
    *,
    samples: int,
    dimension: int,
    signal: float,
    noise: float,
    start: float,
    penalty: float,
    step_sizes: list[float],
    momenta: list[float],
    batch_fraction: float,
    steps: int,
    runs: int,
    seed: int,
) -> pd.DataFrame:
    """One row per point of the grid and run, at the last step. The grid spans unstable points."""
    draws = generator("gaussian problem", samples, dimension, seed)
    drawn = draw_problem(
        samples, dimension, signal=signal, noise=noise, start=start, generator=draws
    )
    problem = checked(drawn.A, drawn.b, penalty, drawn.x0)
    modes, ends = decompose(problem), []
    for gamma, delta in product(step_sizes, momenta):
        paths = compare(
            problem,
            modes,
            method="momentum",
            step_size=gamma,
            momentum=delta,
            batch_fraction=batch_fraction,
            steps=steps,
            runs=runs,
            seed=seed_from("tuning batches", gamma, delta, seed),
        )
        plan = schedule("momentum", gamma, steps, delta)
        paths = paths.merge(wrong_predictions(modes, plan, batch_fraction), on="step")
        ends.append(paths[paths["step"] == steps].assign(step_size=gamma, momentum=delta))
    return pd.concat(ends).rename(columns={"diverged": "unstable"})


def volterra_assumptions(
    *,
    data: Images,
    samples: int,
    random_features: int,
    scaling: str,
    contour_points: int,
    draws: int,
    seed: int,
) -> pd.DataFrame:
    """One row per random subset of the images. 0 features means raw pixels.

    b and x0 have the norm 1. b tells the even classes from the odd, and x0 is random.
    """
    rows = []
    for draw in range(draws):
        source = generator("assumptions", samples, draw, seed)
        chosen = torch.randperm(len(data.train_images), generator=source)[:samples].numpy()
        pixels = torch.from_numpy(data.train_images[chosen]).flatten(1).double()
        A = standardised(pixels) if scaling == "standardised" else F.normalize(pixels)
        if random_features:
            A = (A @ torch.randn(A.shape[1], random_features, generator=source).double()).relu()
        b = (2.0 * torch.from_numpy(data.train_labels[chosen] % 2).double() - 1) / samples**0.5
        x0 = F.normalize(torch.randn(A.shape[1], generator=source).double(), dim=0)
        found = left_sides(A, b, x0, contour(1, contour_points))
        rows.append({"draw": draw, **found})
    return pd.DataFrame(rows)


POOL = 60_000  # Subsets are drawn from this many leading images.
COLUMNS = ["draw", "largest", "at_percentile", "contour_largest", "contour_at_percentile"]


def resolvent_entries(
    *,
    data: Images | Path,
    tracker: Tracker,
    samples: int,
    random_features: int,
    z: float | str,
    percentile: float,
    draws: int,
    seed: int,
    scaling: str = "standardised",
    features: str = "standardised",
    contour_points: int = 0,
    contour_norm: float = 1,
) -> pd.DataFrame:
    """One row per draw: the largest entry and a percentile, at z and over the contour.

    0 features means raw pixels. On the contour, A is scaled to the norm `contour_norm`.
    """
    images = leading_rows(data, "X", POOL) if isinstance(data, Path) else data.train_images
    state: dict[str, Any] = tracker.resume() or {"rows": []}
    for draw in range(len(state["rows"]), draws):
        source = generator("resolvent", samples, draw, seed)
        chosen = torch.randperm(len(images), generator=source)[:samples].numpy()
        pixels = torch.from_numpy(images[chosen]).flatten(1).double()
        A = standardised(pixels) if scaling == "standardised" else F.normalize(pixels)
        if random_features:
            W = torch.randn(A.shape[1], random_features, generator=source).double()
            A = (A @ W).relu()
            A = standardised(A) if features == "standardised" else A / random_features**0.5
        values, vectors = map(torch.from_numpy, np.linalg.eigh((A @ A.T).numpy()))
        found = [off_diagonal(resolvent(values, vectors, complex(z)))]
        if contour_points:
            scaled = (values * contour_norm**2 / values[-1]).float(), vectors.float()
            points = contour(contour_norm, contour_points)
            largest = reduce(torch.maximum, (resolvent(*scaled, point).abs() for point in points))
            found.append(off_diagonal(largest))
        sizes = np.percentile([entries.numpy() for entries in found], [100, percentile], axis=1)
        state["rows"].append((draw, *sizes.T.ravel().tolist()))
        tracker.update(draw + 1, draws, state)
    return pd.DataFrame(state["rows"], columns=COLUMNS[: len(state["rows"][0])])
