"""Experiments at the papers' size against outside numbers, and resumed against unbroken."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from overparam.drawing import theme
from overparam.drawing.caveats import caveats
from overparam.drawing.export import laid_out
from overparam.drawing.style import Look
from overparam.jobs.compute import execute, load
from overparam.jobs.draw import render
from overparam.planning.plan import Plan
from overparam.settings.merge import merge
from overparam.store import tracker as tracking
from overparam.store.frames import read_frame, write_frame
from overparam.studies.chapter_5 import train as chapter_5
from overparam.studies.sources import named_data
from plotted import plot_of
from project import TINY, made

pytestmark = pytest.mark.usefixtures("own_folder")
OTHER = {"optimizers": {"other": {"class": "torch.optim.RMSprop", "lr": 1e-3, "momentum": 0.5}}}

# From an independent float64 implementation: (spectrum decay, target decay, n_sgd, risk, n_ridge).
TABLE_3_1 = [
    *((1, 0, 500, 0.5071, 220), (1, 0, 2000, 0.1222, 900), (1, 1, 500, 0.01362, 820)),
    *((1, 1, 2000, 0.005337, 3550), (1, 10, 500, 0.006206, 1620), (1, 10, 2000, 0.001862, 9540)),
    *((2, 0, 500, 0.05001, 240), (2, 0, 2000, 0.02364, 930), (2, 1, 500, 0.006399, 450)),
    *((2, 1, 2000, 0.002325, 1810), (2, 10, 500, 0.002391, 1030), (2, 10, 2000, 0.0006632, 5300)),
]


def test_table_3_1_agrees_with_an_independent_implementation():
    table = made("table_3_1", {"sgd_vs_ridge": {"sgd_samples": [500, 2000]}})
    expected = np.array(TABLE_3_1)
    assert (
        table[["spectrum_decay", "target_decay", "n_sgd"]].to_numpy().tolist()
        == expected[:, :3].tolist()
    )
    assert table["sgd_risk"].to_numpy() == pytest.approx(expected[:, 3], rel=0.01)
    assert table["n_ridge"].to_numpy() == pytest.approx(expected[:, 4], rel=0.15)
    assert (
        (table["simulated_risk"] - table["sgd_risk"]).abs() < 4 * table["simulated_risk_error"]
    ).all()


def test_a_match_beyond_the_grid_is_flagged_and_has_no_value():
    table = made("table_3_1", merge(TINY, {"sgd_vs_ridge": {"max_ridge_samples": 40}}))
    assert 0 < (table["flag"] != "").sum() < len(table)
    assert (table["n_ridge"].isna() == (table["flag"] != "")).all()


def test_chapter_4_on_real_data_behaves_as_an_independent_trial(real_data):
    """That trial took 163 iterations to the loss 0.3, and moved 0.083, at width 128."""
    own = {"widths": [128], "target_loss": 0.3, "budget": 128 * 400, "cifar10": {"examples": 2}}
    own |= {"centred": False, "mnist": {"step_size": 0.002}}
    frame = made("fig_4_2", {"scale": "laptop", "data_dir": str(real_data), "deep_relu": own})
    ends = frame[frame["dataset"] == "mnist"].drop_duplicates("seed")
    assert ends["iterations_to_common_loss"].mean() == pytest.approx(163, rel=0.35)
    assert ends["at_common_loss"].mean() == pytest.approx(0.083, rel=0.35)


def test_training_widths_side_by_side_finds_what_one_at_a_time_finds(tracker, monkeypatch):
    own = Plan({"least_width": {"samples": [50], "seeds": [0]}}).runs["fig_5_1"][0].settings
    own |= {"data": load(named_data("cifar10_stand_in"), Path()), "tracker": tracker}
    together = chapter_5.least_width(**own).iloc[0]
    monkeypatch.setattr(chapter_5, "SHARED_UNITS", 0)
    assert together["least_width"] == chapter_5.least_width(**own).iloc[0]["least_width"] > 4
    assert together["errors_left"][-1] == 0 < min(together["errors_left"][:-1])


class Interrupted(Exception):
    pass


@pytest.mark.parametrize(
    ("exhibit", "index", "updates"),
    [
        ("fig_6_1", 1, 1),
        ("fig_6_1", 2, 1),  # The user's optimiser, here and in the next.
        ("fig_6_2", -1, 9),
        ("fig_4_1", 0, 4),
        ("fig_5_1", 0, 7),
        ("theory_adam_sweep", 0, 9),
        ("theory_overlap", 0, 3),
        ("volterra_fig_2", 0, 1),
    ],
)
def test_a_resumed_run_gives_the_numbers_of_an_unbroken_one(
    exhibit, index, updates, monkeypatch, capsys
):
    own = {"cubic_cnn": OTHER, "image_classifiers": OTHER | {"alexnet": {"epochs": 3}}}
    run = Plan(merge(TINY, own)).runs[exhibit][index]
    execute([run], data_dir=Path(), device="cpu")
    unbroken = read_frame(run.path)
    run.path.unlink()

    update, calls = tracking.Tracker.update, []

    def saving_then_stopping(self, done, total, state, save=False):
        update(self, done, total, state, save=True)
        calls.append(done)
        if len(calls) == updates:
            raise Interrupted

    monkeypatch.setattr(tracking.Tracker, "update", saving_then_stopping)
    with pytest.raises(Interrupted):
        execute([run], data_dir=Path(), device="cpu")
    execute([run], data_dir=Path(), device="cpu")
    assert "resuming" in capsys.readouterr().err
    assert calls[updates] >= calls[updates - 1]
    numbers = unbroken.columns.difference(["wall_seconds", "cpu_seconds", "peak_megabytes"])
    pd.testing.assert_frame_equal(
        read_frame(run.path)[numbers], unbroken[numbers], check_exact=True
    )
    assert not list(run.path.parent.glob("*.checkpoint"))


@pytest.mark.parametrize(
    ("exhibit", "change"),
    [
        ("table_6_2", {"cubic_cnn": {"gd_step_size": 1e12}}),
        ("fig_6_2", {"cubic_cnn": {"gd_step_size": 1e12, "adam_step_size": 1e9}}),
        ("fig_4_2", {"deep_relu": {"mnist": {"step_size": 1e6}}}),
        ("volterra_fig_3", {"concentration": {"step_size": 1e30}}),
        ("table_6_2", {"cubic_cnn": {"adam_step_size": 1e30}}),
        ("fig_5_1", {"least_width": {"step_scale": 1e9}}),
        (
            "table_6_1",
            {"image_classifiers": {"models": ["alexnet"], "alexnet": {"sgd_step_size": 1e6}}},
        ),
        ("volterra_fig_1", {"concentration": {"ratio": 0.5, "steps": 300}}),
    ],
)
def test_a_diverged_run_is_kept_and_named_on_the_exhibit(exhibit, change, tmp_path):
    frame = made(exhibit, merge(TINY, change))
    assert frame["diverged"].any()
    assert any(caveat.startswith("DIVERGED") for caveat in caveats(frame))
    write_frame(frame, path := tmp_path / f"{exhibit}.parquet")
    render(Plan({}, []), path, [path.with_suffix(".md" if exhibit.startswith("table") else ".png")])
    if exhibit.startswith("table"):
        assert "| diverged |" in (tmp_path / f"{exhibit}.md").read_text()


@pytest.mark.parametrize(
    ("exhibit", "change", "x", "y"),
    [
        ("fig_4_1", {"deep_relu": {"mnist": {"step_size": 1e6}}}, "iteration", "loss"),
        ("fig_6_2", {"cubic_cnn": {"gd_step_size": 1e12}}, "iteration", "feature_learning"),
        ("volterra_fig_1", {"concentration": {"ratio": 0.5, "steps": 300}}, "step", "loss"),
    ],
)
def test_a_diverged_run_is_drawn_up_to_that_point(exhibit, change, x, y):
    frame = made(exhibit, merge(TINY, change))
    with theme.themed(Look()):
        figure, *_ = laid_out(plot_of(exhibit), frame, Look(), False)
    crossed = [line for ax in figure.axes for line in ax.lines if line.get_marker() == "x"]
    lost = frame[frame["diverged"] & np.isfinite(frame[y]) & (frame.get("problem", 0) == 0)]
    [(_, first), *_] = lost.groupby(list(lost.filter(["run_key", "run"])))
    assert first[[x, y]].to_numpy().tolist() in [line.get_xydata().tolist() for line in crossed]


def test_a_rounded_setting_is_shown_as_it_ran():
    frame = made(
        "volterra_fig_1", merge(TINY, {"concentration": {"batch_fraction": 0.001, "samples": [40]}})
    )
    assert set(frame["batch_fraction"]) == {0.025}
    assert "Rounded: batch fraction 0.001 ran as 0.025." in caveats(frame)


def test_a_long_run_shows_its_progress(tracker, monkeypatch, capsys):
    monkeypatch.setattr(tracking, "SECONDS_BETWEEN_REPORTS", 0)
    for done in (1, 2):
        tracker.update(done, 8, {})
    assert capsys.readouterr().err.startswith("run:  25%")


def test_a_descent_to_a_target_shows_its_loss_and_no_time_left(monkeypatch, capsys):
    monkeypatch.setattr(tracking, "SECONDS_BETWEEN_REPORTS", 0)
    rows = made("fig_4_1", TINY)
    second_step = rows[rows["iteration"] == 1].iloc[0]
    line = capsys.readouterr().err.splitlines()[0]
    assert line.endswith(f"loss {second_step['loss']:.3g}, stops at 0.05]")
    assert "%" not in line and "<" not in line
