"""Reads a figure or a table as a reader does: by its titles, axis labels, legend and headings.

Every exhibit needs a test named `test_what_<exhibit>_shows`, which sets what is read against the
columns that those labels name.
"""

from pkgutil import resolve_name

import numpy as np
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose

from overparam.drawing import theme
from overparam.drawing.style import Look
from overparam.drawing.tables import plain
from overparam.jobs.gather import read_exhibit
from overparam.planning.plan import Plan
from project import ROOT

FULL_WIDTH = Look()
PLAN = Plan({}, [])


def recorded(exhibit):
    """The exhibit's recorded rows, in double precision."""
    rows = read_exhibit(ROOT / f"figures/reference/{exhibit}.parquet")
    return rows.astype(dict.fromkeys(rows.select_dtypes("float32"), float))


def scrambled(rows, *columns):
    """`rows` with random numbers in `columns`, so that no column can pass for another."""
    random = np.random.default_rng(0)
    return rows.assign(**{column: random.uniform(0.1, 0.9, len(rows)) for column in columns})


def where(rows, **values):
    """The rows with these values. There must be some."""
    for column, value in values.items():
        rows = rows[rows[column] == value]
    assert len(rows), values
    return rows


def one_seed(rows):
    """The rows of the least seed."""
    return where(rows, seed=rows["seed"].min())


def plot_of(exhibit):
    """The function that draws one of our exhibits."""
    return resolve_name(f"overparam.{PLAN.plot(exhibit)}")


def drawn(exhibit, rows, look=FULL_WIDTH):
    """The figure, or the table, of an exhibit's name or of a drawing function."""
    draw = plot_of(exhibit) if isinstance(exhibit, str) else exhibit
    with theme.themed(look):
        made = draw(rows)
    return getattr(made, "figure", made)


def panel(figure, title="", *, x="", y=""):
    """The one panel whose title and axis labels contain these texts."""
    found = [
        ax
        for ax in figure.axes
        if title in ax.get_title() and x in ax.get_xlabel() and y in ax.get_ylabel()
    ]
    assert len(found) == 1, [(a.get_title(), a.get_xlabel(), a.get_ylabel()) for a in figure.axes]
    return found[0]


def legend_entry(ax, label):
    """The handle of the entry that is `label`, or else of the one entry that contains it."""
    entries = {
        text.get_text(): handle
        for legend in filter(None, [*ax.figure.legends, ax.get_legend()])
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True)
    }
    found = [label] if label in entries else [text for text in entries if label in text]
    assert len(found) == 1, (label, list(entries))
    return entries[found[0]]


def appearance(line):
    return {
        "color": to_hex(line.get_color()),
        "linestyle": line.get_linestyle(),
        "marker": line.get_marker(),
    }


def lines(ax, label=None, **differences):
    """The panel's lines that look like the legend's entry `label`.

    `differences` replace that entry's color, linestyle or marker; None accepts any.
    """
    wanted = (appearance(legend_entry(ax, label)) if label else {}) | differences
    wanted = {name: value for name, value in wanted.items() if value is not None}
    return [
        line
        for line in ax.lines
        if len(line.get_xydata()) and wanted.items() <= appearance(line).items()
    ]


def line(ax, label=None, **differences):
    """The only such line."""
    [found] = lines(ax, label, **differences)
    return found


def assert_points(line, x, y):
    """The line goes through exactly these points."""
    assert len(x)
    assert_allclose(line.get_xydata(), np.column_stack([x, y]).astype(float), rtol=1e-9)


def assert_band(ax, line, x, low, high):
    """One band in the line's colour spans exactly `low` to `high` at each `x`."""
    bands = [b for b in ax.collections if to_hex(b.get_facecolor()[0]) == to_hex(line.get_color())]
    [corners] = [np.concatenate([path.vertices for path in band.get_paths()]) for band in bands]
    assert_allclose(np.unique(corners[:, 0]), np.unique(x), rtol=1e-9)
    edges = [corners[np.isclose(corners[:, 0], at, rtol=1e-9, atol=0), 1] for at in x]
    assert_allclose([edge.min() for edge in edges], low, rtol=1e-9)
    assert_allclose([edge.max() for edge in edges], high, rtol=1e-9)


def assert_means(ax, label, rows, x, y, *, cover=1.0, **differences):
    """The line for `label` is the mean of column `y` at each `x`, in a band over `cover` of it."""
    found, groups = line(ax, label, **differences), rows.dropna(subset=y).groupby(x)[y]
    means = groups.mean()
    assert_points(found, means.index, means)
    if (several := groups.size() > 1).any():
        low, high = (groups.quantile(0.5 + side * cover / 2)[several] for side in (-1, 1))
        assert_band(ax, found, low.index, low, high)


def cells(table):
    """A table's rows as text, each a list of (heading, cell)."""
    headings = [plain(cell) for cell in table.header]
    return [list(zip(headings, map(plain, row), strict=True)) for row in table.rows]
