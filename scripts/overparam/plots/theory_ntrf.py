"""Chapter 5's theorems on digits."""

import pandas as pd

from overparam.plots import theme


def draw(frame: pd.DataFrame) -> theme.Drawing:
    figure, [[best, linear], [descent, errors]] = theme.panels(2, 2)
    parts = dict(iter(frame.groupby("panel")))
    radii, widths, sizes = (parts[p] for p in ("optimisation", "linearisation", "generalisation"))

    theme.band(best, radii, "radius", "ntrf_loss", **theme.style(0))
    best.set(
        title="The best loss in the NTRF class",
        xlabel="Radius, $R$",
        ylabel=r"$\epsilon_\mathrm{NTRF}$",
    )

    theme.band(linear, widths, "width", "linearisation_error", **theme.style(0), label="Measured")
    mean = widths.groupby("width")["linearisation_error"].mean()
    reference = mean.iloc[0] * (mean.index / mean.index[0]) ** (-1 / 6)
    linear.plot(mean.index, reference, "--", color=theme.GREY, label="$m^{-1/6}$")
    title = f"Linearisation error at R = {widths['radius'].iloc[0]:g}"
    linear.set(title=title, xlabel="Width, $m$", ylabel=r"$\mathrm{max}_i\, |f(x_i) - F(x_i)|$")

    tripled = radii.assign(bound=3 * radii["ntrf_loss"])
    theme.band(
        descent, tripled, "radius", "bound", **theme.style(1), label=r"$3\epsilon_\mathrm{NTRF}$"
    )
    theme.band(
        descent,
        radii,
        "radius",
        "gd_loss",
        **theme.style(0),
        label=r"GD, within $L^2R^2/\epsilon_\mathrm{NTRF}$ steps",
    )
    descent.set(title="Theorem 5.3.3", xlabel="Radius, $R$", ylabel="Training loss")

    for index, (column, label) in enumerate(
        {"gd_error": "GD", "sgd_error": "Online SGD, random iterate"}.items()
    ):
        theme.band(errors, sizes, "samples", column, **theme.style(index), label=label)
    errors.set(title="Theorems 5.3.4 and 5.3.5", xlabel="Samples, $n$", ylabel="Test error")

    ticks = (radii["radius"], widths["width"], radii["radius"], sizes["samples"])
    for ax, values in zip(figure.axes, ticks, strict=True):
        theme.log_ticks(ax, values)
        ax.set_yscale("log")
        ax.set_ylim(bottom=ax.get_ylim()[0] / 1.5)  # Room for the legend.
        theme.log_y(ax)
        if ax is not best:
            ax.legend(loc="lower left")
    first = radii.iloc[0]
    note = (
        f"Two classes of MNIST, L = {first['layers']}, and m = {first['width']} and n = "
        f"{first['samples']} where they are not swept. GD takes at most {first['iterations']:,} "
        f"steps of size 1 / (L m). {theme.seeds_note(frame)}"
    )
    return theme.Drawing(figure, note)
