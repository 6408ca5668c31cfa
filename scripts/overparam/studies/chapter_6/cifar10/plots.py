"""Table 6.1 and Figure 6.1."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from overparam.drawing import style, theme
from overparam.drawing.macros import Result
from overparam.drawing.optimizers import NAMES, is_users, optimizer_label
from overparam.drawing.tables import Cell, Stack, Table, plain, stacked
from overparam.review.estimates import mean
from overparam.studies.chapter_6.cifar10.exhibits import ACCURACY, MODELS
from overparam.studies.chapter_6.tables import (
    PAPER,
    as_printed,
    has_users,
    without_unwanted_columns,
    yours_note,
)

OTHER_ADAMS = ("adam_more_decay", "adamw")


def table_6_1(frame: pd.DataFrame) -> Table:
    header: list[Cell] = ["Network", "Optimiser", Stack(["Training", "images"]), "Epochs", "Seeds"]
    header += [Stack(["Final", "accuracy"]), Stack(["Best", "accuracy"]), PAPER]
    rows: list[list[Cell]] = []
    for model, name in MODELS.items():
        cells = frame[frame["model"] == model].groupby(["recipe", "optimizer"], sort=False)
        rows += [[name, *_accuracy_cells(runs)] for _, runs in cells]
        if not len(cells) and style.current().paper_columns:
            for optimizer in ("sgd", "adam"):
                label = optimizer_label({"optimizer": optimizer})
                printed = f"{ACCURACY[model, optimizer]:.2f}"
                rows.append([name, label, "-", "-", "-", "not run", "-", printed])
    header, *rows = without_unwanted_columns([header, *rows])
    head, *body = (
        [_one_above(*row[:2]), _one_above(*row[2:5]), *map(stacked, row[5:])]
        for row in (header, *rows)
    )
    current = frame[~frame["superseded"]]
    results = {
        (model, optimizer, column): Result.of(runs.loc[~runs["diverged"], column], ".2f")
        for (model, optimizer), runs in current.groupby(["model", "optimizer"], sort=False)
        for column in ("test_accuracy", "best_test_accuracy")
    }
    data = "stand-in digits" if frame["stand_in"].all() else "CIFAR-10"
    optimizers = "of each optimiser" if has_users(frame) else "with SGD and Adam"
    title, note = f"Test accuracy (%) {optimizers} on {data}", _accuracy_note(frame)
    narrow = Table(title, head, body, note)
    return Table(title, header, rows, note, labels=2, narrow=narrow, results=results)


def _accuracy_cells(runs: pd.DataFrame) -> list[str]:
    """One optimiser on one network. A run that diverged enters no mean."""
    sound = runs[~runs["diverged"]]
    shown = sound if len(sound) else runs
    first = shown.iloc[0]
    remark = " (reduced)" if first["reduced"] else ""
    return [
        optimizer_label(first),
        f"{first['train_images']:,}",
        str(first["epochs"]),
        str(len(shown)),
        f"{_with_interval(sound['test_accuracy'])}{remark}" if len(sound) else "diverged",
        f"{_with_interval(shown['best_test_accuracy'])}{remark}",
        as_printed(first["paper_test_accuracy"], ".2f"),
    ]


def _with_interval(accuracies: pd.Series) -> str:
    value, _, high = mean(accuracies)
    return f"{value:.2f} ± {high - value:.2f}" if len(accuracies) > 1 else f"{value:.2f}"


def _accuracy_note(frame: pd.DataFrame) -> str:
    several = frame.duplicated(["model", "recipe", "optimizer"]).any()
    note = "Means over the seeds, with their 95% intervals." if several else "One seed each."
    note += " The final accuracy is that after the last epoch, and the best is that of any epoch."
    if style.current().paper_columns:
        note += " Paper is the value printed in Zou (2022), Table 6.1, after full training."
    if (frame["recipe"] == "short").any():
        note += (
            " Under the short recipe the rate falls linearly to zero, and only some epochs are "
            "tested. Short training favours Adam."
        )
    if frame["precision"].nunique() > 1:
        exact = frame[frame["precision"] == "float32"].drop_duplicates(["model", "seed"])
        named = [f"{MODELS[run['model']]}'s seed {run['seed']}" for _, run in exact.iterrows()]
        note += f" Only {' and '.join(named)} ran in float32, and the rest in bfloat16."
    note += yours_note(frame)
    for _, run in frame.drop_duplicates(["model", "optimizer"]).iterrows():
        if run["optimizer"] in OTHER_ADAMS and not is_users(run):
            note += (
                f' "{optimizer_label(run)}" is our comparison, with a weight decay of '
                f"{run['weight_decay']:g}."
            )
        if (share := run.get("share_left_to_adam", 0)) > 0:
            amount = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
            note += (
                f" {run['optimizer']} refuses {amount} of "
                f"{MODELS[run['model']]}'s parameters, which Adam steps."
            )
    return note


def _one_above(*cells: Cell) -> Stack:
    return Stack([cell if isinstance(cell, str) else plain(cell) for cell in cells])


SATURATED = 99.5  # The percentile of |weight| that is drawn at full intensity.


def fig_6_1(frame: pd.DataFrame) -> theme.Drawing:
    """The paper's two panels, from the first seed, and one for each optimiser of the user's."""
    first = frame.iloc[0]
    shown = frame[(frame["recipe"] == first["recipe"]) & (frame["seed"] == first["seed"])]
    runs = [run for _, run in shown.groupby("optimizer", sort=False)]
    figure, axes = theme.pictures(len(runs), across=2, lines=2)
    for ax, run in zip(axes, runs, strict=True):
        _filters(ax, run)
        ax.set_title(theme.literal(optimizer_label(run.iloc[0])))
    note = (
        f"AlexNet's 64 first-layer filters after epoch {first['epochs']} on {first['data']}, from "
        f"seed {first['seed']}. Each panel has its own scale; grey is zero."
    )
    return theme.Drawing(figure, note)


def every_pair(frame: pd.DataFrame) -> theme.Drawing:
    """All the AlexNets behind Figure 6.1's claims, with our measures of their noise."""
    runs = [run for _, run in frame.groupby(["recipe", "seed", "optimizer"], sort=False)]
    figure, axes = theme.pictures(len(runs), across=4, lines=6.5)
    for ax, run in zip(axes, runs, strict=True):
        _filters(ax, run)
        first = run.iloc[0]
        which = "second recipe" if first["recipe"] == "second_recipe" else f"seed {first['seed']}"
        ax.set_title(f"{theme.literal(optimizer_label(first))}, {which}")
        share = run["high_frequency_energy"].sum() / run["energy"].sum()
        flatness = np.average(run["flatness"], weights=run["learnt_energy"])
        ax.set_xlabel(
            f"High frequencies {share:.1%}\nStart kept {first['start_kept']:.0%}\n"
            f"Flatness {flatness:.2f}"
        )
    second = frame["recipe"] == "second_recipe"
    note = f"Table 6.1's recipe has {_rates(frame[~second])}. "
    if second.any():
        note += f"The second recipe has {_rates(frame[second])}. "
    note += (
        "High frequencies are the share of energy above 1/4 cycle per pixel; white noise has about "
        "80% there. Start kept is the coefficient of the random start in the filters. Flatness is "
        "the log spectral flatness without that start; white noise is near 0."
    )
    return theme.Drawing(figure, note)


def _filters(ax: Axes, run: pd.DataFrame) -> None:
    filters = np.stack(list(run["weights"])).reshape(8, 8, 3, 11, 11)
    shades = np.clip(0.5 + filters / (2 * np.percentile(np.abs(filters), SATURATED)), 0, 1)
    tiles = np.pad(shades, [(0, 0)] * 3 + [(0, 1)] * 2, constant_values=1)
    ax.imshow(tiles.transpose(0, 3, 1, 4, 2).reshape(96, 96, 3)[:-1, :-1], interpolation="none")
    ax.set(xticks=[], yticks=[], frame_on=False)


def _rates(frame: pd.DataFrame) -> str:
    """SGD's and Adam's learning rates and weight decays under one recipe, in words."""
    ours = frame[frame["optimizer"].isin(["sgd", "adam"])]
    runs = ours.groupby("optimizer")[["lr", "weight_decay"]].first().dropna()
    rates = (
        f"{NAMES[str(name)]} at {run['lr']:g} with a decay of {run['weight_decay']:g}"
        for name, run in runs.iterrows()
    )
    return ", and ".join(rates) or "rates that are not shown"
