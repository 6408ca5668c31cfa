"""A user's figure, in our theme and their `style`."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from overparam.drawing import theme
from overparam.lab.loading.blame import showing
from overparam.lab.loading.study import declared
from overparam.lab.tables import labelled

MOST_ACROSS = 3


def figure(rows: pd.DataFrame) -> theme.Drawing:
    exhibit = declared(rows)
    assert exhibit.draw
    across = max(n for n in range(1, MOST_ACROSS + 1) if exhibit.panels % n == 0)
    made, axes = theme.panels(exhibit.panels // across, across)
    plt.switch_backend("agg")
    with showing(exhibit.draw, f"drawing {exhibit.name}", rows):
        exhibit.draw(rows.copy(), list(axes.flat) if exhibit.panels > 1 else axes.item())
        if not any(ax.has_data() or ax.texts for ax in made.axes):
            raise ValueError("nothing was drawn on the axes; with seaborn, pass ax=axes")
        _relabel(made)
        made.draw_without_rendering()  # A label's broken formula fails here.
    return theme.Drawing(made, exhibit.note)


def _relabel(made: Figure) -> None:
    """Gives the names in legends and on axes their labels from `style`, as our figures do."""
    for ax in made.axes:
        texts = [ax.xaxis.label, ax.yaxis.label]
        if legend := ax.get_legend():
            texts += [legend.get_title(), *legend.get_texts()]
        for text in texts:
            name = text.get_text()
            if (shown := labelled(name)) != name:
                text.set_text(theme.literal(shown))
