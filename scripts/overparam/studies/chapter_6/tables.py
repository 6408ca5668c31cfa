"""Tables 6.1 and 6.2."""

import pandas as pd

from overparam.drawing.tables import Cell, Stack, Table, plain
from overparam.studies.chapter_6.names import MODELS, OPTIMIZERS, optimizer_label
from overparam.studies.chapter_6.published import ACCURACY

YOURS = " Optimisers marked (yours) are the user's, and no verdict rests on them."


def table_6_1(frame: pd.DataFrame) -> Table:
    header: list[Cell] = ["Network", "Optimiser", Stack(["Training", "images"]), "Epochs"]
    header += [Stack(["Last", "epoch"]), Stack(["Best", "epoch"]), "Paper"]
    rows: list[list[Cell]] = []
    for model, name in MODELS.items():
        runs = [run for _, run in frame[frame["model"] == model].iterrows()]
        rows += [[name, *_accuracies(run)] for run in runs] or [
            [name, OPTIMIZERS[own], "-", "-", "not run", "-", f"{ACCURACY[model, own]:.2f}"]
            for own in ("sgd", "adam")
        ]
    data = "stand-in digits" if frame["stand_in"].all() else "CIFAR-10"
    note = (
        "One seed each. Paper is the value printed in Zou (2022), Table 6.1, after full training."
    )
    if (frame["recipe"] == "short").any():
        note += (
            " Under the short recipe the rate falls linearly to zero, and only some epochs are "
            "tested. Short training favours Adam."
        )
    if "share_left_to_adam" in frame:
        note += YOURS + "".join(
            f" {run['optimizer']} refuses {run['share_left_to_adam']:.1%} of "
            f"{MODELS[run['model']]}'s parameters, which Adam steps."
            for _, run in frame[frame["share_left_to_adam"] > 0].iterrows()
        )
    title = f"Test accuracy (%) with SGD and Adam on {data}"
    head, *body = (
        [
            Stack([plain(model), plain(optimizer)]),
            Stack([plain(images), plain(epochs)]),
            _stacked(last),
            _stacked(best),
            paper,
        ]
        for model, optimizer, images, epochs, last, best, paper in (header, *rows)
    )
    return Table(title, header, rows, note, 2, narrow=Table(title, head, body, note))


def table_6_2(frame: pd.DataFrame) -> Table:
    header: list[Cell] = [
        "Optimiser",
        Stack(["Training", "error"]),
        "Paper",
        Stack(["Test", "error"]),
        "Paper",
    ]
    rows = [
        [
            optimizer_label(runs.iloc[0]),
            *_errors(runs["train_error"], runs["paper_train_error"]),
            *_errors(runs["test_error"], runs["paper_test_error"]),
        ]
        for _, runs in frame.groupby("optimizer", sort=False)
    ]
    seeds = frame["seed"].nunique()
    note = (
        f"Mean over {seeds} seeds, with their range in brackets. " if seeds > 1 else "One seed. "
    ) + "The paper's values are those of Zou (2022), Table 6.2, whose SGD column is full-batch GD."
    note += YOURS * bool(frame["paper_test_error"].isna().any())
    title = "Errors of Adam and GD on the feature-and-noise model"
    narrow = Table(title, header, [list(map(_stacked, row)) for row in rows], note)
    return Table(title, header, rows, note, narrow=narrow)


def _accuracies(run: pd.Series) -> list[str]:
    mark = " (reduced)" if run["reduced"] else ""
    return [
        optimizer_label(run),
        f"{run['train_images']:,}",
        str(run["epochs"]),
        "diverged" if run["diverged"] else f"{run['test_accuracy']:.2f}{mark}",
        f"{run['best_test_accuracy']:.2f}{mark}",
        "-" if pd.isna(run["paper_test_accuracy"]) else f"{run['paper_test_accuracy']:.2f}",
    ]


def _errors(ours: pd.Series, papers: pd.Series) -> tuple[str, str]:
    errors, printed = ours.dropna(), "-" if papers.isna().all() else f"{papers.iloc[0]:g}"
    if errors.empty:
        return "diverged", printed
    spread = f" ({errors.min():.3g} to {errors.max():.3g})" if errors.nunique() > 1 else ""
    return f"{errors.mean():.3g}{spread}", printed


def _stacked(cell: Cell) -> Cell:
    """What is in brackets goes on a line of its own."""
    return Stack(cell.replace(" (", "\n(").split("\n")) if isinstance(cell, str) else cell
