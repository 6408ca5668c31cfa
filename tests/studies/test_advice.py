"""What `overparam tune` prints, and what it refuses to print."""

import re

import numpy as np
import pandas as pd
import pytest
import torch

from overparam.datasets import regression
from overparam.errors import UserError
from overparam.studies.custom import advice, trials
from overparam.studies.custom.command import tune
from overparam.volterra.tuning import Tuner

X = np.random.default_rng(0).normal(size=41)
NOISE = np.random.default_rng(1).normal(size=41)
LINE = r"torch\.optim\.SGD\(\[w\], lr=(\S+),"


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(regression, "MAX_FEATURES", 20)  # Each allowed column costs time.

    def run(flags, **columns):
        pd.DataFrame(columns).to_csv(tmp_path / "mine.csv", index=False)
        tune(["tune", str(tmp_path / "mine.csv"), *flags.split()])
        return capsys.readouterr().out

    return run


def number(pattern, output):
    [found] = re.findall(pattern, output)
    return float(found)


def make_bolder(monkeypatch, factor):
    """Has the search return a rate that is `factor` times the limit."""
    search = Tuner.best

    def bold(tuner):
        best = search(tuner)
        return best._replace(lr=factor * best.largest_stable_lr)

    monkeypatch.setattr(Tuner, "best", bold)


def test_rare_flags_get_a_rate_that_converges(run):
    flag = np.arange(41) == 0
    output = run("--batch-size 4 --steps 100", a=X, b=X + NOISE / 9, f=flag, g=flag, y=X + flag)
    assert number(LINE, output) <= 0.76 * number(r"this momentum: (\S+)", output)
    assert "diverged" not in output
    assert number(r"(\S+) predicted at the end", output) < 0.01


def test_a_rate_that_fails_its_check_is_lowered_until_it_passes(run, monkeypatch):
    make_bolder(monkeypatch, 3)
    output = run("--batch-size 4 --steps 50", x=X, y=X + NOISE / 9)
    rates = [float(rate) for rate in re.findall(r"at the rate (\S+),", output)]
    assert re.search("fresh batches +diverged", output)
    assert rates == sorted(rates, reverse=True)
    assert number(LINE, output) == rates[-1] < rates[0] / 2


def test_if_no_rate_passes_there_is_an_error_and_no_line(run, monkeypatch, capsys):
    make_bolder(monkeypatch, 100)
    with pytest.raises(UserError, match=r"No rate from .* passed the check"):
        run("--batch-size 4 --steps 50", x=X, y=X + NOISE)
    output = capsys.readouterr().out
    assert output.count("fresh batches") == advice.ATTEMPTS
    assert not re.search(LINE, output)


@pytest.mark.parametrize("epochs", [False, True])
def test_either_way_of_drawing_batches_can_fail_a_rate_that_converges(run, monkeypatch, epochs):
    honest = trials.final_errors

    def worse(*data, **how):
        return honest(*data, **how) + (0.3 if how["epochs"] == epochs else 0)

    monkeypatch.setattr(trials, "final_errors", worse)
    monkeypatch.setattr(advice, "ATTEMPTS", 1)
    with pytest.raises(UserError, match="No rate"):
        run("--batch-size 4 --steps 20", x=X, y=X + NOISE / 9)


@pytest.mark.parametrize(("rows", "warned"), [(41, True), (40, False)])
def test_a_short_last_batch_that_does_harm_names_drop_last(run, rows, warned):
    output = run("--batch-size 20 --steps 30", x=X[:rows], y=(X + NOISE)[:rows])
    assert bool(re.search(r"Warning.*drop_last=True.*only 1 of 20 rows", output)) == warned
    assert re.search(LINE, output)


def test_raw_keeps_a_column_of_ones(run):
    output = run("--raw --batch-size 4 --steps 50", one=1, x=X / 5, y=3 + X)
    assert "2 features: one, x." in output
    assert number(r"(\S+) at its floor", output) == 0
    assert number(r"this momentum: (\S+)", output) < 2
    assert "differ too much" not in output


def test_raw_warns_of_a_huge_column_and_still_finds_the_floor(run):
    output = run("--raw --batch-size 4 --steps 50", stamp=1.7e18 + 1e14 * NOISE, x=X, y=2 * X)
    assert re.search("Warning: .*too much for one rate: 'stamp' is .* as 'x'", output)
    assert number(r"(\S+) at its floor", output) == 0


def test_standardising_survives_any_unit(run):
    output = run("--batch-size 4 --steps 20", huge=1e200 * X, tiny=1e-200 * NOISE, y=X + NOISE)
    assert number(r"(\S+) at its floor", output) == 0


def test_a_row_counter_is_named_with_the_flag_that_drops_it(run):
    output = run("--batch-size 4 --steps 20", RowNumber=range(1, 42), x=X, y=X + NOISE)
    assert re.search(r"Warning: 'RowNumber' looks like a row counter.*--drop\.", output)


@pytest.mark.parametrize("empty", [np.empty, torch.empty])
def test_running_out_of_memory_gets_a_message(run, monkeypatch, empty):
    monkeypatch.setattr(Tuner, "best", lambda tuner: empty(2**55))
    with pytest.raises(UserError, match="not enough memory"):
        run("--batch-size 4", x=X, y=NOISE)
