"""What the figures and the table of Chapter 5 show, and the figure of Chapter 4's lemmas."""

import numpy as np

from plotted import (
    assert_band,
    assert_means,
    assert_points,
    cells,
    drawn,
    line,
    one_seed,
    panel,
    recorded,
    scrambled,
    where,
)


def test_what_theory_gradients_shows():
    rows = recorded("theory_gradients")
    figure = drawn("theory_gradients", rows)
    for title, label, column in (
        ("4.5.1", "Loss", "loss"),
        ("4.5.2, lower", "Last layer's gradient", "last_ratio"),
        ("4.5.2, upper", "Largest gradient", "largest_ratio"),
    ):
        assert_means(panel(figure, title, x="Width", y=label), None, rows, "width", column)


def test_what_fig_5_1_shows():
    rows = scrambled(recorded("fig_5_1"), "least_width")
    rows.loc[0, "least_width"] = np.nan
    ax = panel(drawn("fig_5_1", rows), x="Training examples", y="Width")
    curve, seeds = one_seed(rows), rows.groupby("samples")["least_width"]
    assert_points(line(ax, "Least width"), curve["samples"], curve["width"])
    assert_band(ax, line(ax, "Least width"), curve["samples"], seeds.min(), seeds.max())
    n = curve["samples"].to_numpy(float)
    for label, growth in (
        ("$n$", n),
        (r"$\log^3 n$", np.log(n) ** 3),
        (r"$\log^2 n$", np.log(n) ** 2),
        (r"$\log n$", np.log(n)),
    ):
        assert_points(line(ax, label), n, curve["width"].iloc[0] * growth / growth[0])
    assert_points(line(ax, "at no width"), rows["samples"][:1], rows["max_width"][:1])


def test_what_table_5_1_shows():
    rows = recorded("table_5_1")
    table = drawn("table_5_1", rows)
    columns = {"Source": "source", "Data": "assumption", "Method": "algorithm"}
    columns |= {"Width": "width_text", "Samples": "samples_text", "Network": "network"}
    both = zip(cells(table), cells(table.narrow), table.rows, strict=True)
    for (wide, narrow, typeset), (_, row) in zip(both, rows.iterrows(), strict=True):
        expected = {heading: row[column] or "-" for heading, column in columns.items()}
        assert dict(wide) == expected
        for headings, cell in narrow:
            assert cell == " ".join(expected[heading] for heading in headings.split())
        formulas = [getattr(cell, "tex", "") for cell in typeset[3:5]]
        assert formulas == [row["width_tex"], row["samples_tex"]]


def test_what_theory_ntrf_shows():
    rows = scrambled(recorded("theory_ntrf"), "gd_error", "sgd_error", "online_error")
    figure = drawn("theory_ntrf", rows)
    radii, widths = where(rows, panel="optimisation"), where(rows, panel="linearisation")
    assert_means(panel(figure, "best loss", x="Radius"), None, radii, "radius", "ntrf_loss")

    ax = panel(figure, "Linearisation error", x="Width")
    assert_means(ax, "Measured", widths, "width", "linearisation_error")
    m, measured = line(ax, "Measured").get_xydata().T
    assert_points(line(ax, "m^{-1/6}"), m, measured[0] * (m[0] / m) ** (1 / 6))

    ax = panel(figure, "5.3.3", x="Radius", y="Training loss")
    assert_means(ax, "GD", radii, "radius", "gd_loss")
    assert_means(ax, r"$3\epsilon", radii.assign(thrice=3 * radii["ntrf_loss"]), "radius", "thrice")

    ax = panel(figure, x="Samples", y="Test error")
    assert_means(ax, "GD", where(rows, panel="generalisation"), "samples", "gd_error")
    assert_means(ax, "Online SGD", where(rows, panel="online"), "samples", "online_error")
