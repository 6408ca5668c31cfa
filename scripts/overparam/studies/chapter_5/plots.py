"""Chapter 5's figures."""

import math

import pandas as pd

from overparam.drawing import theme

REFERENCES = {"n": "$n$", "log3": r"$\log^3 n$", "log2": r"$\log^2 n$", "log1": r"$\log n$"}
DASHES = ((6, 2), (4, 1.5, 1, 1.5), (3, 1.5), (1, 1.5))


def fig_5_1(frame: pd.DataFrame) -> theme.Drawing:
    figure, [[ax]] = theme.panels(1, 1, height=3.0)
    curve, first = frame.drop_duplicates("samples"), frame.iloc[0]
    seeds = frame.groupby("samples")["least_width"]
    ax.fill_between(
        curve["samples"], seeds.min(), seeds.max(), color=theme.BLUE, alpha=0.22, linewidth=0
    )
    ax.plot(curve["samples"], curve["width"], **theme.style(0), linewidth=1.8, label="Least width")
    for (name, label), colour, dashes in zip(
        REFERENCES.items(), theme.COLOURS[1:], DASHES, strict=False
    ):
        ax.plot(
            curve["samples"], curve[f"reference_{name}"], color=colour, dashes=dashes, label=label
        )
    if len(unfitted := frame.loc[frame["least_width"].isna(), "samples"]):
        top = [first["max_width"]] * len(unfitted)
        ax.plot(unfitted, top, "^", color=theme.BLACK, label="A seed fitted at no width")
    theme.log_ticks(ax, curve["samples"])
    theme.log_y(ax)
    ax.set(title=first["data"], xlabel="Training examples, $n$", ylabel="Width")
    theme.legend(figure)
    note = (
        f"The least width by which half of {frame['seed'].nunique()} seeds had reached zero "
        f"training error, within {first['max_iterations']:,} iterations at the step size "
        f"{first['step_scale']:g}/m. The band is the seeds' range. The references start at the "
        "curve's first point."
    )
    blown = frame["tries_diverged"].sum()
    return theme.Drawing(
        figure, note + (f" Tries that diverged, counted as failures: {blown}." if blown else "")
    )


def theory_ntrf(frame: pd.DataFrame) -> theme.Drawing:
    figure, [[best, linear], [descent, errors]] = theme.panels(2, 2)
    panels = dict(iter(frame.groupby("panel")))
    radii, widths, sizes = (panels[p] for p in ("optimisation", "linearisation", "generalisation"))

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
    descent.axhline(math.log(2), color=theme.GREY, linestyle=":", label="Outputs of 0")
    descent.set(title="Theorem 5.3.3", xlabel="Radius, $R$", ylabel="Training loss")

    theme.band(errors, sizes, "samples", "gd_error", **theme.style(0), label="GD")
    online = {**theme.style(1), "label": "Online SGD, random iterate"}
    theme.band(errors, panels.get("online", frame[:0]), "samples", "online_error", **online)
    errors.set(title="Theorems 5.3.4 and 5.3.5", xlabel="Samples, $n$", ylabel="Test error")

    ticks = (radii["radius"], widths["width"], radii["radius"], sizes["samples"])
    for ax, values in zip(figure.axes, ticks, strict=True):
        theme.log_ticks(ax, values)
        ax.set_yscale("log")
        ax.set_ylim(bottom=ax.get_ylim()[0] / 2)  # Room for the legend.
        theme.log_y(ax)
        if ax is not best:
            ax.legend(loc="lower left")
    first = radii.iloc[0]
    note = (
        f"Two classes of MNIST, L = {first['layers']}, and m = {first['width']} and n = "
        f"{first['samples']} where they are not swept. GD takes at most {first['iterations']:,.0f} "
        f"steps of size 1 / (L m); online SGD has its theorem's step. {theme.seeds_note(frame)}"
    )
    return theme.Drawing(figure, note)
