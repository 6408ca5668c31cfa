"""The runs behind our additions: the theorems' exhibits, and a user's own problem."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from overparam.catalog import dissertation, volterra
from overparam.catalog.sources import file_data, images, user_file
from overparam.pipeline.runs import Run
from overparam.settings.model import Settings

METHODS = ("sgd", "momentum", "nesterov", "nesterov_convex")


def bounds(settings: Settings) -> Iterator[Run]:
    s = settings.theory_bounds
    shared = s.model_dump(include={"dimension", "target_decay", "noise_variance"})
    for decay, N, averaging in product(s.spectrum_decays, s.steps, ("all", "tail")):
        own = {"spectrum_decay": decay, "steps": N, "burn_in": N if averaging == "tail" else 0}
        yield Run("risk_bounds", shared | own, seconds=N * 5e-5, columns={"averaging": averaging})


def rates(settings: Settings) -> Iterator[Run]:
    s = settings.theory_rates
    for case, N in product(("two_level", "polynomial", "logarithmic", "exponential"), s.steps):
        entries = N**1.5 if case == "two_level" else 5 * s.dimension + 10000
        yield Run(
            "risk_rate", s.model_dump() | {"case": case, "steps": N}, None, N * entries * 6e-9
        )


def inflation(settings: Settings) -> Iterator[Run]:
    s = settings.theory_inflation
    best_cases = {"3.3.2": s.one_hot_sizes, "3.4.5": s.gaussian_sizes}
    for theorem in ("3.3.1", "3.3.2", "3.4.2", "3.4.3", "3.4.4", "3.4.5", "3.4.6"):
        for N, seed in product(best_cases.get(theorem, s.sizes), s.seeds):
            seconds = {"3.3.2": N**2 * 1e-7, "3.4.2": N**2 * 1.2e-4, "3.4.5": N**4 * 4e-7}
            own = {"theorem": theorem, "size": N, "runs": s.runs, "seed": seed}
            yield Run("sample_inflation", own, seconds=0.05 + seconds.get(theorem, N**2 * 1e-5))


def ntrf(settings: Settings) -> Iterator[Run]:
    s = settings.theory_ntrf
    needed = max(s.examples, *s.samples)
    data = images(settings, "mnist", "theory_ntrf.samples and .examples", needed, s.classes)
    points: list[tuple[str, int, int, list[float], int]] = [
        ("optimisation", s.width, s.examples, s.radii, s.max_iterations),
        *(("linearisation", m, s.examples, [s.linearisation_radius], 0) for m in s.widths),
        *(("generalisation", s.width, n, [], s.iterations) for n in s.samples),
    ]
    for (panel, m, n, radii, iterations), seed in product(points, s.seeds):
        own = {"panel": panel, "width": m, "samples": n, "radii": radii, "iterations": iterations}
        own |= {"classes": s.classes, "layers": s.layers, "seed": seed}
        yield Run("ntrf_digits", own, data, seconds=0.2 + iterations * (2e-4 + n * m * 4e-8))


def convex(settings: Settings) -> Iterator[Run]:
    cnn = settings.cubic_cnn
    shared = cnn.model_dump(include={"examples", "test_examples", "initial_deviation"})
    shared |= settings.theory_convex.model_dump() | {"patches": dissertation.patches(cnn)}
    for seed in cnn.seeds:
        yield Run("convex_pair", shared | {"seed": seed}, seconds=2, columns={"model": "linear"})
    yield from (replace(run, columns={"model": "cnn"}) for run in dissertation.cubic_cnns(settings))


def adam_sweep(settings: Settings) -> Iterator[Run]:
    s, cnn = settings.theory_adam_sweep, settings.cubic_cnn
    shortened = {
        "iterations": max(1, round(cnn.iterations * s.duration)),
        "adam_step_size": cnn.adam_step_size / s.duration,
        "gd_step_size": cnn.gd_step_size / s.duration,
    }
    sweeps: dict[str, set[Any]] = {
        "batch_size": {min(size, cnn.examples) for size in (*s.batch_sizes, cnn.examples)},
        "feature_noise": {*s.feature_noises, cnn.feature_noise},
        "penalty": {*s.penalties, cnn.penalty},
    }
    for swept, values in sweeps.items():
        for value, name, seed in product(sorted(values), ("adam", "adamw", "sign", "gd"), s.seeds):
            point = shortened | {swept: value}
            batch_size = point.pop("batch_size", 0)
            run = dissertation.cubic_cnn(cnn.model_copy(update=point), name, seed, int(batch_size))
            yield replace(run, columns={"swept": swept, "value": float(value)})


def theorem_7(settings: Settings) -> Iterator[Run]:
    s = settings.theory_volterra
    for n in s.samples:
        for method in METHODS:
            yield volterra.gaussian(s, n, method, "distance", panel="gaussian", series=method)
        yield volterra.gaussian(
            s, n, "momentum", "distance", s.step_decay, panel="gaussian", series="decaying"
        )
    data = images(settings, "mnist", "theory_volterra.digits", s.digits)
    own = s.model_dump(include={"penalty", "momentum", "steps", "runs", "seed"})
    own |= {"step_size": s.digits_step_size, "batch_fraction": s.digits_batch_fraction}
    own |= {"samples": s.digits, "method": "momentum"}
    yield Run("volterra_digits", own, data, s.digits * 4e-4, 2000, {"panel": "digits"})
    own = volterra.gaussian_problem(s, s.tuning_samples) | {"batch_fraction": s.batch_fraction}
    own |= {"step_sizes": s.tuning_step_sizes, "momenta": s.tuning_momenta}
    yield Run("volterra_tuning", own, None, s.tuning_samples**2 * 2e-5, columns={"panel": "tuning"})


def custom(settings: Settings) -> Iterator[Run]:
    s = settings.custom
    if s.path is None:
        return
    from overparam.datasets.regression import check  # numpy is slow to import.

    check(path := user_file("custom.path", s.path), s.target)
    minibatch = {"method", "step_size", "momentum", "batch_fraction", "steps", "runs"}
    own = s.model_dump(exclude={"path", *minibatch}) | {
        "minibatch": s.model_dump(include=minibatch)
    }
    yield Run("own_problem", own, file_data("custom", path.name, path), 60, megabytes=4000)
