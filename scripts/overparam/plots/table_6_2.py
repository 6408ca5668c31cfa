"""Table 6.2."""

import pandas as pd

from overparam.names import OPTIMIZERS
from overparam.plots.tables import Table

ERRORS = {"train_error": "Training error", "test_error": "Test error"}


def draw(frame: pd.DataFrame) -> Table:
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
