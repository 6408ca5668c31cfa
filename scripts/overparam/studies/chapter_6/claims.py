"""The claims of sections 6.1 and 6.5."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from overparam.review.claims import Claim, Control, Criterion, above, at_most, below, instead
from overparam.review.estimates import Estimate, mean, ratio_difference
from overparam.studies.chapter_6 import published
from overparam.studies.chapter_6.names import OPTIMIZERS

LEAST_IMAGES_SEEN = 100_000  # Two passes over CIFAR-10. Fewer say nothing about an optimiser.


def section_6_1() -> Iterator[Claim]:
    def noisier(rows: pd.DataFrame) -> Estimate:
        energies = rows.set_index("optimizer")[["high_frequency_energy", "energy"]]
        return ratio_difference(energies.loc["adam"], energies.loc["sgd"])

    def brief(rows: pd.DataFrame) -> str:
        seen = (rows["epochs"] * rows["train_images"]).min()
        return f"Trained too briefly: on fewer than {LEAST_IMAGES_SEEN:,} images in all." * bool(
            seen < LEAST_IMAGES_SEEN
        )

    def alike(rows: pd.DataFrame) -> pd.DataFrame:
        sgd = rows[rows["optimizer"] == "sgd"]
        twin = sgd.assign(optimizer="adam")
        if "correct" in rows:
            twin["correct"] = [np.roll(correct, 1) for correct in sgd["correct"]]
        return pd.concat([sgd, twin])

    def start_kept(rows: pd.DataFrame) -> str:
        kept = rows.groupby("optimizer")["start_kept"].first()
        told = f"Adam keeps {kept['adam']:.0%} of the random start, and SGD {kept['sgd']:.0%}."
        return told if kept.notna().all() else ""

    for ending, recipe, under in (
        ("", "table_6_1", "Table 6.1's recipe"),
        ("-second-recipe", "second_recipe", "a recipe with stronger decay"),
    ):
        yield Claim(
            id=f"6.1-noisy-filters{ending}",
            exhibit="fig_6_1",
            place="Figure 6.1",
            says=f"Adam leaves AlexNet's first layer noisier than SGD does, under {under}.",
            statistic="Adam's share of high-frequency energy less SGD's",
            measure=noisier,
            criterion=above(0),
            controls=[Control("SGD's filters in Adam's place", alike)],
            where={"recipe": recipe},
            remark="The interval is over the 64 filters, and leaves out the spread between seeds.",
            untestable=brief,
            detail=start_kept,
        )


def table_6_2() -> Iterator[Claim]:
    def error(column: str, rows: pd.DataFrame) -> Estimate:
        return mean(rows[column])

    for optimizer in ("adam", "gd"):
        name, own = OPTIMIZERS[optimizer], {"optimizer": optimizer}
        yield Claim(
            id=f"6.2-fits-{optimizer}",
            exhibit="table_6_2",
            place="Table 6.2",
            says=f"{name} fits every training example.",
            statistic="training error",
            measure=partial(error, "train_error"),
            criterion=at_most(0),
            controls=[instead("the network after one step", train_error="untrained_error")],
            where=own,
            paper=published.TRAIN_ERROR[optimizer],
        )
        says, criterion = {
            "adam": ("Adam's solution tests worse than a coin.", above(0.5)),
            "gd": (
                "GD's solution makes no test error, to the table's three decimals.",
                below(0.0005),
            ),
        }[optimizer]
        yield Claim(
            id=f"6.2-tests-{optimizer}",
            exhibit="table_6_2",
            place="Table 6.2",
            says=says,
            statistic="test error",
            measure=partial(error, "test_error"),
            criterion=criterion,
            controls=[_other(optimizer)],
            where=own,
            paper=published.TEST_ERROR[optimizer],
        )


def figure_6_2() -> Iterator[Claim]:
    Curves = Callable[[np.ndarray, np.ndarray], float]  # Of one seed: feature, noise.

    def over_seeds(statistic: Curves, rows: pd.DataFrame) -> Estimate:
        runs = (run.sort_values("iteration") for _, run in rows.groupby("seed"))
        return mean(
            [
                statistic(r["feature_learning"].to_numpy(), r["noise_memorisation"].to_numpy())
                for r in runs
            ]
        )

    def slowing(curve: np.ndarray) -> float:
        tenth = max(1, len(curve) // 10)
        rises = curve[tenth:] - curve[:-tenth]
        return float(abs(rises[-1]) / np.abs(rises).max())

    def cut_at_steepest(column: str, rows: pd.DataFrame) -> pd.DataFrame:
        steepest = rows.groupby("seed")[column].transform(lambda c: c.diff().fillna(0).argmax())
        return rows[rows.groupby("seed").cumcount() <= steepest.clip(lower=2)]

    def from_peak(rows: pd.DataFrame) -> pd.DataFrame:
        peak = rows.groupby("seed")["feature_learning"].transform(lambda c: c.argmax())
        return rows[rows.groupby("seed").cumcount() >= peak]

    cut = "the run stopped at its steepest rise"
    controls = {
        "adam-learns-first": Control("the run from the feature's peak on", from_peak),
        "adam-levels-off": Control(cut, partial(cut_at_steepest, "noise_memorisation")),
        "gd-levels-off": Control(cut, partial(cut_at_steepest, "feature_learning")),
    }
    late = "its change in the last tenth of training over its largest in any tenth"
    entries: list[tuple[str, str, str, Curves, Criterion]] = [
        (
            "adam-learns-first",
            "Adam first learns some of the feature.",
            "peak feature learning less its start",
            lambda f, _: f.max() - f[0],
            above(0),
        ),
        (
            "adam-flips",
            "Adam then loses the feature, and its sign flips.",
            "final feature learning",
            lambda f, _: f[-1],
            below(0),
        ),
        (
            "adam-memorises",
            "Adam memorises noise much faster than it learns the feature.",
            "rise of the noise over rise of the feature, to the feature's peak",
            lambda f, n: (n[k := max(1, int(f.argmax()))] - n[0]) / abs(f[k] - f[0]),
            above(2),
        ),
        (
            "adam-levels-off",
            "Adam's noise memorisation rises, then levels off.",
            late,
            lambda _, n: slowing(n),
            below(0.25),
        ),
        (
            "gd-feature-dominates",
            "Under GD the feature dominates the noise.",
            "final noise memorisation over final feature learning, in magnitude",
            lambda f, n: abs(n[-1] / f[-1]),
            below(0.1),
        ),
        (
            "gd-levels-off",
            "GD's feature learning rises, then levels off.",
            late,
            lambda f, _: slowing(f),
            below(0.25),
        ),
        (
            "gd-noise-stays",
            "GD's noise memorisation stays about where it started.",
            "its largest change, as a share of the final feature learning",
            lambda f, n: np.abs(n - n[0]).max() / abs(f[-1]),
            below(0.01),
        ),
    ]
    for name, says, statistic, measure, criterion in entries:
        yield Claim(
            id=f"6.2-{name}",
            exhibit="fig_6_2",
            place="Section 6.5",
            says=says,
            statistic=statistic,
            measure=partial(over_seeds, measure),
            criterion=criterion,
            controls=[controls.get(name, _other(optimizer := name.partition("-")[0]))],
            where={"optimizer": optimizer},
        )


def _other(optimizer: str) -> Control:
    other = "gd" if optimizer == "adam" else "adam"
    return Control(f"{OPTIMIZERS[other]} in its place", where={"optimizer": other})


CLAIMS = [*section_6_1(), *table_6_2(), *figure_6_2()]
