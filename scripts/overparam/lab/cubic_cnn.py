"""The feature-and-noise model of section 6.2 and its training, for a user's study."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from torch import Tensor
from torch.optim import Optimizer

from overparam.adam import cubic_cnn as cnn
from overparam.adam.misspelt import check_arguments
from overparam.adam.optimizers import NAMES
from overparam.adam.patches import Patches
from overparam.numerics.arguments import count, non_negative, positive, require
from overparam.studies.chapter_6.patches.train import Untracked, cubic_cnn, held_out

ADAM_STEP_SIZE, GD_STEP_SIZE = 5e-5, 0.02


@dataclass(frozen=True)
class CubicCnn:
    """The network at one iteration of its training, with its data.

    An example has two patches. One is the feature, its label times the first basis vector. The
    other is sparse noise. `train` and `test` have the labels `y`, +1 or -1, and the noise patches
    as the rows of `noise`. The rows of `weights` are the filters of class +1, then as many of
    class -1, so `weights[:, 0]` is how much each has learnt of the feature.
    """

    iteration: int
    weights: Tensor
    train: Patches
    test: Patches

    def margins(self, data: Patches) -> Tensor:
        """For each example, its own class's output less the other's."""
        return cnn.margins(self.weights, data)

    def error(self, data: Patches) -> float:
        """The share of the examples whose margin is not positive."""
        return cnn.error(self.weights, data)


def train_cubic_cnn(
    optimizer: Any = "adam",
    *,
    lr: float | None = None,
    arguments: Mapping[str, Any] | None = None,
    measure: Callable[[CubicCnn], Mapping[str, Any]] | None = None,
    seed: int = 0,
    iterations: int = 10_000,
    batch_size: int | None = None,
    penalty: float = 1e-5,
    width: int = 20,
    initial_deviation: float = 0.01,
    examples: int = 200,
    test_examples: int = 10_000,
    dimension: int = 1000,
    sparsity: int = 100,
    noise_deviation: float = 0.1,
    feature_noise: float = 0.2,
) -> pd.DataFrame:
    """Trains the network of Table 6.2. The defaults are the paper's, as in the block `cubic_cnn`.

    `optimizer` is "adam", "adamw", "sign" or "gd", at the paper's rate unless `lr` is given. It can
    also be any subclass of `torch.optim.Optimizer`, which gets `lr` and `arguments`. A seed
    fixes the data and the start, so optimisers that share one are paired.

    The result has a row for each of about 200 iterations, the first and the last among them. Its
    columns are `iteration`, `loss`, `feature_learning`, `noise_memorisation`, and the numbers in
    the dict that `measure` returns for that iteration's `CubicCnn`. `train_error`, `test_error`
    and `diverged` describe the end of the run, in every row.
    """
    plugin = None
    if optimizer in NAMES:
        require(not arguments, f"{optimizer} takes no arguments; pass a class of torch.optim")
    else:
        require(
            isinstance(optimizer, type) and issubclass(optimizer, Optimizer),
            f"optimizer must be an Optimizer's class or one of {NAMES}, not {optimizer!r}",
        )
        check_arguments(optimizer, arguments or {}, optimizer.__name__)
        rate = {} if lr is None else {"lr": lr}
        plugin = {"class": optimizer, "arguments": {**rate, **(arguments or {})}}
    papers_rate = GD_STEP_SIZE if optimizer == "gd" else ADAM_STEP_SIZE
    require(sparsity < dimension, f"sparsity must be below dimension, which is {dimension}")
    patches = {
        "dimension": count("dimension", dimension, 2),
        "sparsity": count("sparsity", sparsity, 1),
        "noise_deviation": positive("noise_deviation", noise_deviation),
        "feature_noise": non_negative("feature_noise", feature_noise),
    }
    seed, examples = count("seed", seed, 0), count("examples", examples, 2)
    test_examples = count("test_examples", test_examples, 2)
    measured = []

    def watch(iteration: int, weights: Tensor, train: Patches) -> None:
        if measure:
            test = held_out(test_examples, seed, **patches)
            found = measure(CubicCnn(iteration, weights, train, test))
            require(isinstance(found, Mapping), "measure must return a dict of numbers")
            measured.append({name: float(value) for name, value in found.items()})

    rows = cubic_cnn(
        tracker=Untracked(),
        patches=patches,
        examples=examples,
        test_examples=test_examples,
        width=count("width", width, 1),
        initial_deviation=positive("initial_deviation", initial_deviation),
        optimizer=optimizer,
        step_size=papers_rate if lr is None else positive("lr", lr),
        penalty=non_negative("penalty", penalty),
        batch_size=min(examples, count("batch_size", batch_size or examples, 1)),
        iterations=count("iterations", iterations, 1),
        seed=seed,
        plugin=plugin,
        watch=watch,
    )
    taken = {name for row in measured for name in row} & set(rows)
    require(not taken, f"measure returns {', '.join(sorted(taken))}, which training reports itself")
    return rows.join(pd.DataFrame(measured))
