"""The runs on the feature-and-noise model."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from overparam.errors import UserError
from overparam.store.runs import Experiment, Run
from overparam.studies.chapter_6 import costs_patches as costs
from overparam.studies.chapter_6.names import OPTIMIZERS
from overparam.studies.chapter_6.plugins import plugin
from overparam.studies.chapter_6.settings import CubicCnn, Settings

CUBIC_CNN = Experiment("cubic_cnn", "overparam.studies.chapter_6.train_patches:cubic_cnn")
CONVERGED_CNN = Experiment(
    "converged_cnn", "overparam.studies.chapter_6.train_converged:converged_cnn"
)
CONVEX_PAIR = Experiment("convex_pair", "overparam.studies.chapter_6.train_convex:convex_pair")
# Each optimiser's class, its arguments and the centre of its rates. Ours, as the exhibit is.
OTHERS: dict[str, tuple[dict[str, Any], float]] = {
    "adamw": ({}, 1e-4),
    "sign": ({}, 1e-4),
    "lion": ({"class": "overparam.adam.others.Lion"}, 1e-4),
    "muon": ({"class": "torch.optim.Muon"}, 1e-3),
    "rmsprop": ({"class": "torch.optim.RMSprop"}, 1e-4),
    "adafactor": ({"class": "torch.optim.Adafactor"}, 1e-3),
    "momentum": ({"class": "torch.optim.SGD", "momentum": 0.9}, 1e-2),
}


def cubic_cnns(settings: Settings) -> Iterator[Run]:
    s = settings.cubic_cnn
    for name, seed in product(("adam", "gd", *s.optimizers), s.seeds):
        run = cubic_cnn(s, name, seed, given=s.optimizers.get(name))
        yield replace(run, columns={"by_user": name in s.optimizers})


def cubic_cnns_and_start(settings: Settings) -> Iterator[Run]:
    """Table 6.2's runs, and its networks after one step, as a control."""
    s = settings.cubic_cnn
    yield from cubic_cnns(settings)
    for seed in s.seeds:
        run = cubic_cnn(s.model_copy(update={"iterations": 1, "test_examples": 2}), "gd", seed)
        yield replace(run, says=f"The untrained cubic CNN, seed {seed}", columns={"untrained": 1})


def cubic_cnn(
    s: CubicCnn, name: str, seed: int, batch_size: int = 0, given: dict[str, Any] | None = None
) -> Run:
    """One run of section 6.5, by default at its batch size. `given` names an optimiser's class."""
    arguments = s.model_dump(
        include={"examples", "test_examples", "width", "initial_deviation", "penalty", "iterations"}
    )
    asked = batch_size or s.batch_size or s.examples
    arguments |= {"optimizer": name, "batch_size": min(asked, s.examples), "seed": seed}
    arguments |= {"step_size": s.gd_step_size if name == "gd" else s.adam_step_size}
    if given:
        arguments |= {
            "plugin": plugin(given, f"cubic_cnn.optimizers.{name}"),
            "step_size": given.get("lr"),
        }
    return Run(
        CUBIC_CNN,
        f"{OPTIMIZERS.get(name, name)} on the cubic CNN, seed {seed}",
        arguments | {"patches": _patches(s)},
        rounded={"batch_size": (asked, arguments["batch_size"])},
        sensitive=name not in ("gd", "adam", "adamw") or asked < s.examples,
        **costs.cubic_cnn(s, plugin=bool(given)),
    )


def convex(settings: Settings) -> Iterator[Run]:
    cnn = settings.cubic_cnn
    shared = cnn.model_dump(include={"examples", "test_examples", "initial_deviation"})
    shared |= settings.theory_convex.model_dump() | {"patches": _patches(cnn)}
    for seed in cnn.seeds:
        yield Run(
            CONVEX_PAIR,
            f"Adam and GD on the linear model, seed {seed}",
            shared | {"seed": seed},
            columns={"model": "linear"},
            **costs.convex_pair(cnn),
        )
    for name, seed in product(("adam", "gd"), cnn.seeds):
        yield replace(cubic_cnn(cnn, name, seed), columns={"model": "cnn"})


def more_seeds(settings: Settings) -> Iterator[Run]:
    """Table 6.2's setting as it is, in mini-batches, and with a linear model for the CNN."""
    s, cnn = settings.theory_seeds, settings.cubic_cnn
    for name, seed in product(map(str, s.compared), s.seeds):
        run = cubic_cnn(cnn, name, seed, cnn.examples)
        yield replace(run, columns={"case": "full_batch"})
    batch_size = min(s.batch_size, cnn.examples)
    for name, seed in product(("adam", "gd"), s.seeds):
        run = cubic_cnn(cnn, name, seed, batch_size)
        yield replace(run, says=f"{run.says}, batch {batch_size}", columns={"case": "mini_batch"})
    linear = cnn.model_dump(include={"examples", "test_examples", "initial_deviation", "penalty"})
    linear |= {"adam_step_size": s.linear_adam_step_size, "half_life": s.linear_half_life}
    linear |= {"patches": _patches(cnn), "max_iterations": cnn.iterations, "tolerance": 0}
    for seed in s.seeds:
        yield Run(
            CONVEX_PAIR,
            f"Adam and GD on the linear model with the CNN's penalty, seed {seed}",
            linear | {"seed": seed},
            columns={"case": "linear"},
            **costs.convex_pair(cnn),
        )


def adam_sweep(settings: Settings) -> Iterator[Run]:
    s, cnn = settings.theory_adam_sweep, settings.cubic_cnn
    shortened = _shortened(cnn, s.duration)
    rounded = {"duration": (s.duration, shortened["iterations"] / cnn.iterations)}
    if (largest := max(s.batch_sizes)) > cnn.examples:
        rounded["batch_sizes"] = (largest, cnn.examples)
    sweeps: dict[str, set[Any]] = {
        "batch_size": {min(size, cnn.examples) for size in (*s.batch_sizes, cnn.examples)},
        "feature_noise": {*s.feature_noises, cnn.feature_noise},
        "penalty": {*s.penalties, cnn.penalty},
    }
    for swept, values in sweeps.items():
        for value, name, seed in product(sorted(values), s.compared, s.seeds):
            point = shortened | {swept: value}
            batch_size = point.pop("batch_size", 0)
            run = cubic_cnn(cnn.model_copy(update=point), name, seed, int(batch_size))
            yield replace(
                run,
                says=f"{run.says}, {swept.replace('_', ' ')} {value:g}",
                columns={"swept": swept, "value": float(value)},
                rounded=rounded,
            )


def overlap(settings: Settings) -> Iterator[Run]:
    """The three optimisers as d grows, and over the feature noise. The norms are the theorem's."""
    s, cnn = settings.theory_overlap, settings.cubic_cnn
    if (least := min(*s.dimensions, s.feature_noise_dimension)) <= cnn.sparsity:
        raise UserError(
            f"theory_overlap: every dimension must be above cubic_cnn.sparsity, which is "
            f"{cnn.sparsity} (got {least})"
        )
    base = _up_to(cnn, s.max_iterations, s.duration)
    dimensions = sorted({*s.dimensions, cnn.dimension})
    names = {cnn.dimension: "table_6_2", dimensions[-1]: "largest"}
    points: list[tuple[str, str, dict[str, Any]]] = [
        ("dimension", names.get(d, ""), {"dimension": d}) for d in dimensions
    ]
    points += [
        ("feature_noise", "", {"dimension": s.feature_noise_dimension, "feature_noise": alpha})
        for alpha in sorted({*s.feature_noises, cnn.feature_noise})
    ]
    for (swept, point, changes), name, seed in product(points, ("adam", "sign", "gd"), s.seeds):
        at = base.model_copy(update=changes | {"test_examples": s.test_examples})
        run = _until_small(cubic_cnn(at, name, seed), s.tolerance, norm=2 if name == "gd" else 1)
        yield replace(
            run,
            says=f"{run.says}, d = {at.dimension:,}, feature noise {at.feature_noise:g}",
            columns={"swept": swept, "point": point},
        )


def other_optimizers(settings: Settings) -> Iterator[Run]:
    """Every run stops at one size of the gradient, so that a rate is not mistaken for a length."""
    s = settings.theory_optimizers
    for run in _at_each_rate(settings):
        yield _until_small(run, s.tolerance, norm=2)


def _at_each_rate(settings: Settings) -> Iterator[Run]:
    s, cnn = settings.theory_optimizers, settings.cubic_cnn
    base = _up_to(cnn, s.max_iterations, s.duration)
    for name, seed in product(("adam", "gd"), s.seeds):
        yield replace(cubic_cnn(base, name, seed), columns={"by_user": False})
    # The user's rate is the centre of theirs. Theirs takes the place of ours of the same name.
    users = {name: (given, given.get("lr")) for name, given in cnn.optimizers.items()}
    for name, (given, centre) in (OTHERS | users).items():
        columns = {"by_user": name in users}
        if not isinstance(centre, int | float):  # It has no rate to vary.
            for seed in s.seeds:
                yield replace(cubic_cnn(base, name, seed, given=given), columns=columns)
            continue
        for factor, seed in product(s.rate_factors, s.seeds):
            rate = float(f"{centre * factor / s.duration:.12g}")
            at_rate = base.model_copy(update={"adam_step_size": rate})
            run = cubic_cnn(at_rate, name, seed, given=given and given | {"lr": rate})
            yield replace(run, says=f"{run.says}, rate {rate:g}", columns=columns)


def _up_to(s: CubicCnn, iterations: int, duration: float) -> CubicCnn:
    longer = s.model_copy(update={"iterations": iterations})
    return longer.model_copy(update=_shortened(longer, duration))


def _until_small(run: Run, tolerance: float, *, norm: int) -> Run:
    """The same run, stopped where its gradient is small."""
    return replace(
        run,
        experiment=CONVERGED_CNN,
        settings=run.settings | {"tolerance": tolerance, "norm": norm},
        seconds=run.seconds * costs.SHARE_UNTIL_SMALL,
    )


def _shortened(s: CubicCnn, duration: float) -> dict[str, float]:
    return {
        "iterations": max(1, round(s.iterations * duration)),
        "adam_step_size": s.adam_step_size / duration,
        "gd_step_size": s.gd_step_size / duration,
    }


def _patches(s: CubicCnn) -> dict[str, Any]:
    """The settings of Definition 6.2.1."""
    return s.model_dump(include={"dimension", "sparsity", "noise_deviation", "feature_noise"})
