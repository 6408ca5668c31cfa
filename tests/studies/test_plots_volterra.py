"""What the Volterra paper's figures show, and the figure of a user's own problem."""

import numpy as np
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose

from overparam.drawing.style import Look
from overparam.settings.merge import merge
from overparam.studies.volterra.exhibits import METHODS
from overparam.studies.volterra.plots import volterra_fig_2
from plotted import (
    appearance,
    assert_means,
    assert_points,
    drawn,
    legend_entry,
    line,
    panel,
    recorded,
    scrambled,
    where,
)
from project import FIXTURES, TINY, made


def assert_runs_and_prediction(ax, runs, measured, predicted):
    assert_means(ax, "Simulated: mean, 90% band", runs, "step", measured, cover=0.9)
    curve = where(runs, run=runs["run"].min())
    assert_points(line(ax, rf"Predicted, $\{predicted.title()}$"), curve["step"], curve[predicted])


def test_what_volterra_fig_1_shows():
    rows = recorded("volterra_fig_1")
    figure = drawn("volterra_fig_1", rows)
    titles = {"momentum": "Heavy-ball", "nesterov": "Nesterov"}
    for (method, n), runs in where(rows, problem=0).groupby(["method", "samples"]):
        assert_runs_and_prediction(
            panel(figure, f"{titles[method]}, n = {n:,}"), runs, "loss", "psi"
        )


@pytest.mark.parametrize("width", [2.5, 3.25])
def test_a_row_of_volterra_fig_1_has_one_method(width):
    figure = drawn("volterra_fig_1", recorded("volterra_fig_1").query("run < 2"), Look(width))
    pairs = {(ax.get_subplotspec().rowspan, ax.get_title().split(",")[0]) for ax in figure.axes}
    assert len(pairs) == len(dict(pairs)) >= 2


def test_what_volterra_fig_2_shows():
    rows = recorded("volterra_fig_2")
    figure = drawn("volterra_fig_2", rows)
    for (data, features, series), draws in rows.groupby(["data", "random_features", "series"]):
        statistic = "at_percentile" if series.endswith("_cut") else "largest"
        label = "Random features, " if features else "Pixels, "
        label += "at the percentile" if series.endswith("_cut") else "largest"
        ax, means = panel(figure, data, x="Samples"), draws.groupby("samples")[statistic].mean()
        colour = to_hex(legend_entry(ax, label).get_facecolor())
        assert_points(line(ax, "Lines: our runs", color=colour), n := means.index, means)
        published = draws.drop_duplicates("samples")["paper_value"]
        assert_points(line(ax, "Markers: Paquette", color=colour, marker=None), n, published)
        assert_points(line(ax, "the limit"), n, n**-0.25)


@pytest.mark.parametrize(
    ("z", "written", "fitted"),
    [("1+1j", "1 + i", True), (-0.5, "-0.5", False), ("2-0.5j", "2 - 0.5i", False)],
)
def test_volterra_fig_2_writes_z_as_mathematics_does(z, written, fitted):
    note = volterra_fig_2(recorded("volterra_fig_2").assign(z=z)).note
    assert f"at z = {written}. " in note
    assert ("we fitted" in note) == fitted


def test_what_volterra_fig_3_shows():
    rows = recorded("volterra_fig_3")
    figure, d = drawn("volterra_fig_3", rows), rows["dimension"]
    rows = rows.assign(statistic=d * rows["statistic"], omega=d * rows["omega"])
    for n, runs in where(rows, problem=0).groupby("samples"):
        ax = panel(figure, f"n = {n:,}", x="Step")
        assert_runs_and_prediction(ax, runs, "statistic", "omega")
    assert figure.axes[0].get_ylabel() == r"Population risk $\times\, d$"


def test_what_theory_volterra_shows():
    rows = recorded("theory_volterra")
    figure, gaussian = drawn("theory_volterra", rows), where(rows, panel="gaussian")
    for series, runs in gaussian.groupby("series"):
        runs = runs.assign(gap=abs(runs["loss"] - runs["psi"]) / runs["psi"])
        worst = runs.groupby(["samples", "run"], as_index=False)["gap"].max()
        ax = panel(figure, "Theorem 7", x="Samples")
        assert_means(ax, METHODS[series], worst, "samples", "gap", cover=0.5)
    n = gaussian["samples"].max()
    largest = where(gaussian, samples=n, series="momentum", problem=0)
    assert_runs_and_prediction(panel(figure, f"signal, n = {n:,}"), largest, "statistic", "omega")
    digits = where(rows, panel="digits")
    assert_runs_and_prediction(panel(figure, "MNIST", y="Loss"), digits, "loss", "psi")
    psi, omega = (appearance(legend_entry(ax, rf"Predicted, $\{s}$")) for s in ("Psi", "Omega"))
    assert psi != omega


def test_the_grid_of_theory_volterra_shows_psi_and_each_best_cell():
    rows = recorded("theory_volterra").query("run < 2")
    rows = rows.assign(loss=scrambled(rows, "loss")["loss"])  # The two best cells then differ.
    ax, runs = panel(drawn("theory_volterra", rows), "Tuning"), where(rows, panel="tuning")
    step_sizes, momenta = (
        [float(tick.get_text()) for tick in ticks]
        for ticks in (ax.get_xticklabels(), ax.get_yticklabels())
    )
    shades = ax.collections[0].get_array().filled(np.nan).reshape(len(momenta), -1)
    for (momentum, step_size), cell in runs.groupby(["momentum", "step_size"]):
        expected = np.nan if cell["unstable"].any() else cell["psi"].mean()
        assert_allclose(shades[momenta.index(momentum), step_sizes.index(step_size)], expected)
    for label, column in ((r"Best by $\Psi$", "psi"), ("Best simulated", "loss")):
        [[x, y]] = line(ax, label).get_xydata().astype(int)
        best = runs.groupby(["momentum", "step_size"])[column].mean().idxmin()
        assert (momenta[y], step_sizes[x]) == best


def test_what_custom_shows(own_folder):
    rows = made("custom", merge(TINY, {"custom": {"path": str(FIXTURES / "mine.csv")}}))
    figure = drawn("custom", rows)
    spectrum, risks = where(rows, panel="spectrum"), where(rows, panel="risk")
    ax = panel(figure, x="Index", y="Eigenvalue")
    assert_points(line(ax, marker="."), spectrum["index"], spectrum["eigenvalue"])
    assert set(line(ax, "$k^*$").get_xdata()) == {risks["k_star"].iloc[-1]}

    ax = panel(figure, x="Samples", y="Excess risk")
    for label, column in {
        "SGD, tuned": "sgd_risk",
        "Ridge, tuned": "ridge_risk",
        "SGD at": "exact_risk",
        "upper bound": "upper_bound",
        "lower bound": "lower_bound",
    }.items():
        assert_points(line(ax, label), risks["samples"], risks[column])

    runs = where(rows, panel="psi")
    runs = runs.assign(loss=runs["loss"] - runs["floor"], psi=runs["psi"] - runs["floor"])
    assert_runs_and_prediction(panel(figure, y="Loss above its floor"), runs, "loss", "psi")

    ax, checks = panel(figure, y="Resolvent entry"), where(rows, panel="resolvent")
    for label, column in {
        "Targets": "resolvent_target",
        "Off-diagonal": "resolvent_off_diagonal",
        "Diagonal": "resolvent_diagonal",
        "Limit": "resolvent_limit",
    }.items():
        assert_points(line(ax, label), checks["samples"], checks[column])
