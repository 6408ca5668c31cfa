"""Tables 6.1 and 6.2."""

import pandas as pd

from overparam.drawing.tables import Table
from overparam.studies.chapter_6.names import MODELS, OPTIMIZERS

ERRORS = {"train_error": "Training error", "test_error": "Test error"}


def table_6_1(frame: pd.DataFrame) -> Table:
    header = [
        "Network",
        "Optimiser",
        "Training images",
        "Epochs",
        "Last epoch",
        "Best epoch",
        "Paper",
    ]
    rows = [
        [
            MODELS[model],
            OPTIMIZERS[run["optimizer"]],
            f"{run['train_images']:,}",
            str(run["epochs"]),
            "diverged" if run["diverged"] else f"{run['test_accuracy']:.2f}",
            f"{run['best_test_accuracy']:.2f}",
            f"{run['paper_test_accuracy']:.2f}",
        ]
        for model in MODELS
        for _, run in frame[frame["model"] == model].iterrows()
    ]
    data = "stand-in digits" if frame["stand_in"].all() else "CIFAR-10"
    note = (
        "One seed each. Paper is the value printed in Zou (2022), Table 6.1, after full training."
    )
    return Table(f"Test accuracy (%) with SGD and Adam on {data}", header, rows, note, 2)


def table_6_2(frame: pd.DataFrame) -> Table:
    groups = dict(iter(frame.groupby("optimizer")))
    header = [
        "",
        *(f"{OPTIMIZERS[str(name)]}{whose}" for name in groups for whose in ("", ", paper")),
    ]
    rows = [
        [label, *(cell for runs in groups.values() for cell in _cells(runs, column))]
        for column, label in ERRORS.items()
    ]
    note = (
        f"Mean, and range where it is not one value, over {frame['seed'].nunique()} seeds. The "
        "paper's values are those of Zou (2022), Table 6.2, whose SGD column is full-batch GD."
    )
    return Table("Errors of Adam and GD on the feature-and-noise model", header, rows, note)


def _cells(runs: pd.DataFrame, column: str) -> tuple[str, str]:
    errors, printed = runs[column].dropna(), f"{runs[f'paper_{column}'].iloc[0]:g}"
    if errors.empty:
        return "diverged", printed
    spread = f" ({errors.min():.3g} to {errors.max():.3g})" if errors.nunique() > 1 else ""
    return f"{errors.mean():.3g}{spread}", printed
