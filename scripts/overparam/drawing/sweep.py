"""The figure of a sweep over any exhibit's settings."""

import json

import pandas as pd

from overparam.drawing import theme

LOGARITHMIC_FROM = 20  # The largest value over the least.


def sweep(frame: pd.DataFrame) -> theme.Drawing:
    """The exhibit's outcome against the first key, in one panel for each value of the others."""
    first = frame.iloc[0]
    (x, *others), (y, by, at) = json.loads(first["sweep_keys"]), json.loads(first["sweep_outcome"])
    rows = frame.dropna(subset=[y, *by])
    for column in at:
        largest = rows.groupby([x, *others, *by])[column].transform("max")
        rows = rows[(rows[column] == largest) | largest.isna()]
    levels = list(dict.fromkeys(frame[x]))
    numeric = frame[x].dtype.kind in "if"
    rows = rows.assign(position=rows[x] if numeric else rows[x].map(levels.index), whole=0)
    rows = rows.assign(series=rows.groupby(by or "whole").ngroup())
    figure, panels = theme.facets(rows, *others or ["whole"], columns=3, sharey=True)
    for ax, panel in panels:
        for index, (_, runs) in enumerate(rows.groupby("series")):
            label = ", ".join(_told(name, runs[name].iloc[0]) for name in by) or None
            own = runs[runs.index.isin(panel.index)]
            if len(own):
                theme.band(ax, own, "position", y, **theme.style(index), label=label)
        if not numeric:
            ax.set_xticks(range(len(levels)), [theme.literal(str(level)) for level in levels])
        elif min(levels) > 0 and max(levels) >= LOGARITHMIC_FROM * min(levels):
            theme.log_ticks(ax, levels)
        else:
            ax.set_xticks(levels, [f"{level:g}" for level in levels])
        title = ", ".join(f"{name} = {panel[name].iloc[0]}" for name in others)
        ax.set(title=theme.literal(title), xlabel=theme.literal(x), ylabel=y)
    if by:
        theme.legend(figure)
    largest = f", at the largest {' and '.join(at)}" if at else ""
    note = (
        f"A sweep of {first['sweep_exhibit']}: {y}{largest}. Lines are means and bands are ranges."
    )
    return theme.Drawing(figure, note)


def _told(name: str, value: object) -> str:
    return theme.literal(value if isinstance(value, str) else f"{name} {value:g}")
