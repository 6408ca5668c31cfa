"""A user's figure or table, in our theme and their `style`."""

import math
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from overparam.drawing import theme
from overparam.drawing.macros import Result
from overparam.drawing.optimizers import NAMES
from overparam.drawing.tables import Table
from overparam.drawing.text import label
from overparam.lab.blame import blaming
from overparam.lab.loading import load
from overparam.lab.parts import Exhibit

MOST_ACROSS = 3


def figure(rows: pd.DataFrame) -> theme.Drawing:
    exhibit = _declared(rows)
    assert exhibit.draw
    across = max(n for n in range(1, MOST_ACROSS + 1) if exhibit.panels % n == 0)
    made, axes = theme.panels(exhibit.panels // across, across)
    plt.switch_backend("agg")
    with blaming(exhibit.draw, f"drawing {exhibit.name}"):
        exhibit.draw(rows.copy(), list(axes.flat) if exhibit.panels > 1 else axes.item())
        if not any(ax.has_data() or ax.texts for ax in made.axes):
            raise ValueError("nothing was drawn on the axes; with seaborn, pass ax=axes")
        _relabel(made)
        made.draw_without_rendering()  # A label's broken formula fails here.
    return theme.Drawing(made, exhibit.note)


def table(rows: pd.DataFrame) -> Table:
    """The user's DataFrame. A named index labels its rows, or else its first column."""
    exhibit = _declared(rows)
    assert exhibit.table
    with blaming(exhibit.table, f"making the table {exhibit.name}"):
        made = exhibit.table(rows.copy())
        if not isinstance(made, pd.DataFrame | pd.Series):
            raise TypeError("a table's function must return a DataFrame")
        frame = pd.DataFrame(made)
        labels = sum(name is not None for name in frame.index.names)
        frame.columns = pd.Index([_heading(name) for name in frame.columns])
        frame = frame.reset_index(drop=not labels)
    labels = labels or 1
    cells = frame.astype(object).to_numpy().tolist()
    results = {
        (*map(_cell, row[:labels]), heading): Result(value, math.nan, math.nan)
        for row in cells
        for heading, value in zip(frame.columns[labels:], row[labels:], strict=True)
        if isinstance(value, int | float)
    }
    body = [[_labelled(_cell(value)) for value in row] for row in cells]
    title = exhibit.heading
    return Table(
        title,
        [_labelled(str(name)) for name in frame.columns],
        body,
        exhibit.note,
        labels,
        results=results,
    )


def _relabel(made: Figure) -> None:
    """Gives the names in legends and on axes their labels from `style`, as our figures do."""
    for ax in made.axes:
        texts = [ax.xaxis.label, ax.yaxis.label]
        if legend := ax.get_legend():
            texts += [legend.get_title(), *legend.get_texts()]
        for text in texts:
            name = text.get_text()
            if (shown := _labelled(name)) != name:
                text.set_text(theme.literal(shown))


def _labelled(name: str) -> str:
    return label(name, NAMES.get(name, name))


def _declared(rows: pd.DataFrame) -> Exhibit:
    return load(rows["study"].iloc[0]).exhibits[rows["exhibit"].iloc[0]]


def _heading(name: Any) -> str:
    return " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return "-" if pd.isna(value) else f"{value:.3g}"
    return str(value)
