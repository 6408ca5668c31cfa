"""Tables 6.1 and 6.2."""

from collections.abc import Sequence

import pandas as pd

from overparam.drawing import style
from overparam.drawing.macros import Result
from overparam.drawing.optimizers import is_users, optimizer_label
from overparam.drawing.tables import Cell, Stack, Table, plain, stacked
from overparam.review.estimates import mean
from overparam.studies.chapter_6.names import MODELS
from overparam.studies.chapter_6.published import ACCURACY

PAPER = "Paper"  # The heading of the columns that `style.paper_columns` removes.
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
    header, *rows = _without_unwanted_columns([header, *rows])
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
    optimizers = "of each optimiser" if _has_users(frame) else "with SGD and Adam"
    title, note = f"Test accuracy (%) {optimizers} on {data}", _accuracy_note(frame)
    narrow = Table(title, head, body, note)
    return Table(title, header, rows, note, labels=2, narrow=narrow, results=results)


def table_6_2(frame: pd.DataFrame) -> Table:
    header: list[Cell] = ["Optimiser", Stack(["Training", "error"]), PAPER]
    header += [Stack(["Test", "error"]), PAPER]
    rows, results = [], {}
    for optimizer, runs in frame.groupby("optimizer", sort=False):
        row: list[Cell] = [optimizer_label(runs.iloc[0])]
        for column in ("train_error", "test_error"):
            results[optimizer, column] = errors = Result.of(runs.loc[~runs["diverged"], column])
            row.append("diverged" if runs["diverged"].all() else str(errors))
            row.append(_printed(runs[f"paper_{column}"].iloc[0], "g"))
        rows.append(row)
    header, *rows = _without_unwanted_columns([header, *rows])

    seeds = frame["seed"].nunique()
    note = f"Mean over {seeds} seeds, with their range in brackets." if seeds > 1 else "One seed."
    if style.current().paper_columns:
        note += (
            " The paper's values are those of Zou (2022), Table 6.2, whose SGD column is "
            "full-batch GD."
        )
    note += _yours_note(frame)
    optimizers = "each optimiser" if _has_users(frame) else "Adam and GD"
    title = f"Errors of {optimizers} on the feature-and-noise model"
    narrow = Table(title, header, [list(map(stacked, row)) for row in rows], note)
    return Table(title, header, rows, note, narrow=narrow, results=results)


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
        _printed(first["paper_test_accuracy"], ".2f"),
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
    note += _yours_note(frame)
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


def _yours_note(frame: pd.DataFrame) -> str:
    if _has_users(frame) and style.current().mark_yours:
        return (
            " Optimisers marked (yours) are the user's, and no verdict on the paper rests on them."
        )
    return ""


def _has_users(frame: pd.DataFrame) -> bool:
    return any(is_users(run) for _, run in frame.iterrows())


def _printed(value: float, digits: str) -> str:
    return "-" if pd.isna(value) else format(value, digits)


def _without_unwanted_columns(lines: Sequence[list[Cell]]) -> list[list[Cell]]:
    """The header and the rows, with the paper's columns only if the style keeps them."""
    kept = [style.current().paper_columns or heading != PAPER for heading in lines[0]]
    return [[cell for cell, keep in zip(line, kept, strict=True) if keep] for line in lines]


def _one_above(*cells: Cell) -> Stack:
    return Stack([cell if isinstance(cell, str) else plain(cell) for cell in cells])
