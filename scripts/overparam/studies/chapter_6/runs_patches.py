"""The runs on the feature-and-noise model."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from overparam.store.runs import Experiment, Run
from overparam.studies.chapter_6.names import OPTIMIZERS
from overparam.studies.chapter_6.plugins import plugin
from overparam.studies.chapter_6.settings import CubicCnn, Settings

CUBIC_CNN = Experiment("cubic_cnn", "overparam.studies.chapter_6.train_patches:cubic_cnn")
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
    """One run of section 6.5, by default on the full batch. `given` names an optimiser's class."""
    own = s.model_dump(
        include={"examples", "test_examples", "width", "initial_deviation", "penalty", "iterations"}
    )
    own |= {"optimizer": name, "batch_size": batch_size or s.examples, "seed": seed}
    own |= {"step_size": s.gd_step_size if name == "gd" else s.adam_step_size}
    if given:
        own |= {
            "plugin": plugin(given, f"cubic_cnn.optimizers.{name}"),
            "step_size": given.get("lr"),
        }
    step = 1e-4 + s.width * (s.examples * s.sparsity * 2e-10 + s.dimension * 5e-9)
    return Run(
        CUBIC_CNN,
        f"{OPTIMIZERS.get(name, name)} on the cubic CNN, seed {seed}",
        own | {"patches": _patches(s)},
        seconds=0.2 + s.iterations * step * (3 if given else 1),
        memory=_memory(s, bytes_per_entry=16),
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
            seconds=2,
            memory=_memory(cnn, bytes_per_entry=18),
            columns={"model": "linear"},
        )
    for name, seed in product(("adam", "gd"), cnn.seeds):
        yield replace(cubic_cnn(cnn, name, seed), columns={"model": "cnn"})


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
        for value, name, seed in product(sorted(values), ("adam", "adamw", "sign", "gd"), s.seeds):
            point = shortened | {swept: value}
            batch_size = point.pop("batch_size", 0)
            run = cubic_cnn(cnn.model_copy(update=point), name, seed, int(batch_size))
            yield replace(
                run,
                says=f"{run.says}, {swept.replace('_', ' ')} {value:g}",
                columns={"swept": swept, "value": float(value)},
                rounded=rounded,
            )


def other_optimizers(settings: Settings) -> Iterator[Run]:
    s, cnn = settings.theory_optimizers, settings.cubic_cnn
    short = cnn.model_copy(update=_shortened(cnn, s.duration))
    for name, seed in product(("adam", "gd"), s.seeds):
        yield cubic_cnn(short, name, seed)
    for (name, (given, centre)), factor, seed in product(OTHERS.items(), s.rate_factors, s.seeds):
        rate = float(f"{centre * factor / s.duration:.12g}")
        own = short.model_copy(update={"adam_step_size": rate})
        run = cubic_cnn(own, name, seed, given=given and given | {"lr": rate})
        yield replace(run, says=f"{run.says}, rate {rate:g}")


def _shortened(s: CubicCnn, duration: float) -> dict[str, float]:
    return {
        "iterations": max(1, round(s.iterations * duration)),
        "adam_step_size": s.adam_step_size / duration,
        "gd_step_size": s.gd_step_size / duration,
    }


def _patches(s: CubicCnn) -> dict[str, Any]:
    """The settings of Definition 6.2.1."""
    return s.model_dump(include={"dimension", "sparsity", "noise_deviation", "feature_noise"})


def _memory(s: CubicCnn, bytes_per_entry: int) -> dict[str, float]:
    per_example = bytes_per_entry * s.dimension + 40 * s.width
    return {
        "cubic_cnn.test_examples, .dimension and .width": s.test_examples * per_example,
        "cubic_cnn.examples, .dimension and .width": 6 * s.examples * per_example,
        "cubic_cnn.width and .dimension": 80 * s.width * s.dimension,
    }
