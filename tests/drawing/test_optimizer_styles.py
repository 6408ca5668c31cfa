"""An optimiser looks the same in every figure."""

import json

import pandas as pd
import pytest
from matplotlib.colors import to_hex

from overparam.drawing.optimizers import OURS, optimizer_styles
from overparam.drawing.sweep import sweep
from overparam.engine.steps import Steps
from overparam.errors import UserError
from overparam.planning.plan import Plan
from plotted import drawn, legend_entry, one_seed, panel, recorded, where

SGD = {"class": "torch.optim.SGD", "lr": 0.5}
SETTINGS = {
    "image_classifiers": {"optimizers": {"second": SGD}},
    "cubic_cnn": {"optimizers": {"first": SGD, "second": SGD}},
}


def with_users(exhibit, *names):
    rows = one_seed(recorded(exhibit))
    copies = [where(rows, optimizer="adam").assign(optimizer=n, by_user=True) for n in names]
    return pd.concat([rows, *copies], ignore_index=True)


@pytest.mark.parametrize("colours", [{}, {"second": "#123456", "adam": "#654321"}])
def test_an_optimiser_has_one_colour_whatever_else_a_figure_shows(colours):
    look = Plan(SETTINGS | {"style": {"colours": colours}}, ["fig_6_2"]).look("fig_6_2")
    points = with_users("table_6_2", "second").assign(
        sweep_exhibit="table_6_2",
        sweep_keys=json.dumps(["width"]),
        sweep_outcome=json.dumps(["test_error", ["optimizer"], []]),
    )
    curves = drawn("fig_6_2", with_users("fig_6_2", "first", "second"), look)
    by_row = drawn("theory_optimizers", with_users("theory_optimizers", "second", "first"), look)
    names = [tick.get_text().removesuffix(" (yours)") for tick in by_row.axes[1].get_yticklabels()]
    in_rows = {names[round(line.get_ydata()[0])]: line.get_color() for line in by_row.axes[1].lines}
    others = [drawn(sweep, points, look)]
    ours_only = [
        drawn(name, with_users(name), look) for name in ("theory_convex", "theory_adam_sweep")
    ]

    def colour(label):
        return to_hex(panel(curves, label).lines[1].get_color())

    for label in ("Adam", "GD", "second"):
        figures = others if label == "second" else others + ours_only
        found = {to_hex(legend_entry(figure.axes[0], label).get_color()) for figure in figures}
        assert found == {colour(label)} == {to_hex(in_rows[label])}
    assert len({colour(label) for label in ("Adam", "GD", "first", "second")}) == 4
    assert colours in ({}, {"second": colour("second"), "adam": colour("Adam")})


def test_no_two_optimisers_look_alike():
    styles = list(optimizer_styles([*OURS, *(f"mine {i}" for i in range(30))]).values())
    assert len({style["color"] for style in styles[: len(OURS) + 6]}) == len(OURS) + 6
    assert len({tuple(style.values()) for style in styles}) == len(styles)


def test_a_style_only_redraws_and_an_optimiser_redraws_only_what_shows_it():
    def recipes(settings, name):
        steps = Steps(Plan(settings, [name]))
        return steps.gather(name).recipe, steps.draw(name).recipe

    usual = recipes(SETTINGS, "table_6_2")
    for style in ({"labels": {"first": "A"}}, {"mark_yours": False}, {"paper_columns": False}):
        gathering, drawing = recipes(SETTINGS | {"style": style}, "table_6_2")
        assert (gathering == usual[0], drawing == usual[1]) == (True, False)
    assert recipes(SETTINGS, "theory_convex")[1] == recipes({}, "theory_convex")[1]


def test_theory_optimizers_varies_the_users_rates_and_keeps_our_runs():
    theirs = {"mine": SGD, "muon": SGD, "no_rate": {"class": "torch.optim.Adagrad"}}
    sizes = {"theory_optimizers": {"rate_factors": [0.1, 1], "duration": 0.5, "seeds": [0]}}
    ours, runs = (
        Plan(sizes | {"cubic_cnn": {"optimizers": added}}, ["theory_optimizers"]).runs_of(
            "theory_optimizers"
        )
        for added in ({}, theirs)
    )
    users = [run.settings for run in runs if run.columns["by_user"]]
    assert {(run["optimizer"], run["plugin"]["arguments"].get("lr")) for run in users} == {
        *((name, rate) for name in ("mine", "muon") for rate in (0.1, 1.0)),
        ("no_rate", None),
    }
    kept = {run.key for run in ours if run.settings["optimizer"] != "muon"}
    assert {run.key for run in runs if not run.columns["by_user"]} == kept


@pytest.mark.parametrize(
    ("style", "message"),
    [
        ({"colours": {"mine": None}}, "style.colours.mine: must be a colour .* in quotes"),
        ({"venue": "aaai", "font_size": 8}, "style: AAAI allows no font_size below 9"),
    ],
)
def test_a_wrong_style_is_named(style, message):
    with pytest.raises(UserError, match=message):
        Plan({"style": style}, [])
