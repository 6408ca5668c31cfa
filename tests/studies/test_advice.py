"""What `overparam tune` prints, and what it refuses to print."""

import re
from itertools import chain, islice, repeat

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import hmean, zscore
from torch.nn.functional import mse_loss
from torch.utils.data import DataLoader, TensorDataset

from overparam.datasets import regression
from overparam.errors import UserError
from overparam.tune import advice, trials
from overparam.tune.command import tune
from overparam.volterra.tuning import Tuner, with_batch_size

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


def pasted(output, X, y):
    """The names that the printed code leaves, when it is run as it stands."""
    [code] = (part for part in output.split("\n\n") if re.search(LINE, part))
    exec(code, names := {"X": X, "y": y})
    return names


def trained(output, X, y, batch_size, steps, **loader):
    """The error after a plain loop over a DataLoader, as a share of that at the start."""
    names = pasted(output, X, y)
    X, y, w, optimizer = (names[name] for name in ("X", "y", "w", "optimizer"))
    batches = DataLoader(TensorDataset(X, y), batch_size, **loader)
    for rows, targets in islice(chain.from_iterable(repeat(batches)), steps):
        optimizer.zero_grad()
        mse_loss(rows @ w, targets).backward()
        optimizer.step()
    return (mse_loss(X @ w, y) / y.square().mean()).item()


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
    monkeypatch.setattr(advice, "ATTEMPTS", 4)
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


def test_the_code_is_safe_under_any_data_loader_with_one_row_left_over(
    tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(trials, "SECONDS", 0.1)
    draws = np.random.default_rng(0)
    wide, y = draws.normal(size=(97, 200)), draws.normal(size=(97, 1))
    np.savez(tmp_path / "wide.npz", X=wide, y=y)
    tune(["tune", str(tmp_path / "wide.npz"), "--batch-size", "32", "--steps", "500"])
    output = capsys.readouterr().out
    torch.manual_seed(0)
    for loader in ({}, {"shuffle": True}, {"shuffle": True, "drop_last": True}):
        assert trained(output, wide, y, 32, 500, **loader) < 0.05
    assert number(r"this momentum: (\S+)", output) < 0.01  # One row's curvature is 400.
    assert re.search(r"epochs in order +diverged\n.*Lowering", output)  # Though fresh ones passed.


def test_the_code_is_safe_on_sorted_rows_that_are_not_shuffled(run, monkeypatch):
    monkeypatch.setattr(trials, "SECONDS", 0.05)
    draws = np.random.default_rng(2)
    rows = draws.normal(size=(400, 2))
    y = rows[:, 0] + draws.normal(size=400)
    rows, y = rows[y.argsort()], np.sort(y)
    output = run("--batch-size 8 --steps 125", a=rows[:, 0], b=rows[:, 1], y=y)
    floor = number(r"(\S+) at its floor", output) / y.var()
    predicted = number(r"(\S+) predicted at the end", output) / y.var() - floor
    assert trained(output, rows, y, 8, 125) - floor < max(2 * predicted, 0.1 * (1 - floor))


@pytest.mark.parametrize("shuffle", [False, True])
def test_epochs_in_order_are_those_of_a_default_data_loader(shuffle):
    how = {"lr": 0.05, "momentum": 0.5, "nesterov": True}
    rows, y = np.column_stack([X, NOISE]), X + NOISE**2
    code = (
        "import torch; X, y = map(torch.tensor, (X, y)); w = X.new_zeros(2, requires_grad=True);"
        "optimizer = torch.optim.SGD([w], lr=0.05, momentum=0.5, nesterov=True)"
    )
    [error] = trials.final_errors(
        *map(torch.tensor, (rows, y)),
        **how,
        batch_size=8,
        steps=20,
        runs=1,
        epochs=True,
        shuffle=shuffle,
    )
    plain = trained(code, rows, y, 8, 20) * np.mean(y**2)
    assert (error.item() == pytest.approx(plain)) != shuffle


def test_mixed_batches_count_as_their_harmonic_mean():
    rows, y = np.column_stack([X, NOISE]), X + NOISE**2
    sizes = [len(batch) for batch in DataLoader(range(41), 20)] * 4
    assert trials.Trials(rows, y, 0, 20, 11).mean_batch_size == pytest.approx(hmean(sizes[:11]))
    assert trials.Trials(rows, y, 0, 20, 2).mean_batch_size == 20
    large, small = (Tuner(rows, y, batch_size=size, steps=30) for size in (20, 5))
    assert with_batch_size(large, 5).best() == pytest.approx(small.best())


def test_the_code_leaves_out_what_the_command_left_out(run, tmp_path):
    output = run(
        "--batch-size 4 --steps 30 --drop town --drop-incomplete-rows",
        **{"Unnamed: 0": range(41), "zero": 0, "a": X, "y": 5 + X - NOISE, "town": "Ulm"},
        tenth=[np.nan, *[0.1] * 40],
        ticket=range(1, 42),
        b=1.7e9 + 100 * NOISE,
    )
    table = pd.read_csv(tmp_path / "mine.csv")
    others, y = table.drop(columns="y"), table["y"]
    standardised = zscore(np.column_stack([X, NOISE])[1:])
    assert pasted(output, others, y)["X"].numpy() == pytest.approx(standardised, abs=1e-6)
    assert trained(output, others, y, 4, 30) < 0.01
    with pytest.raises(AssertionError, match="every column but the target"):
        pasted(output, table[["a", "b"]], y)


def test_raw_keeps_a_column_of_ones(run):
    output = run("--raw --batch-size 4 --steps 50", one=1, x=X / 5, y=3 + X)
    assert "2 features: one, x." in output
    assert number(r"(\S+) at its floor", output) == 0
    assert number(r"this momentum: (\S+)", output) < 2
    assert "differ too much" not in output
    assert trained(output, torch.tensor(np.column_stack([X**0, X / 5])), 3 + X, 4, 50) < 0.01


def test_raw_warns_of_a_huge_column_and_still_finds_the_floor(run):
    output = run("--raw --batch-size 4 --steps 50", stamp=1.7e18 + 1e14 * NOISE, x=X, y=2 * X)
    assert re.search("Warning: .*too much for one rate: 'stamp' is .* as 'x'", output)
    assert number(r"(\S+) at its floor", output) == 0


def test_standardising_survives_any_unit(run):
    output = run("--batch-size 4 --steps 20", huge=1e200 * X, tiny=1e-200 * NOISE, y=X + NOISE)
    assert trained(output, np.column_stack([1e200 * X, 1e-200 * NOISE]), X + NOISE, 4, 20) < 0.01
    assert number(r"(\S+) at its floor", output) == 0


def test_a_row_counter_is_left_out_unless_it_is_asked_for(run):
    columns = {"RowNumber": range(1, 42), "x": X, "y": X + NOISE}
    output = run("--batch-size 4 --steps 20", **columns)
    assert "1 features: x. Left out: RowNumber (a row counter)." in output
    assert "add it to --keep." in output
    output = run("--batch-size 4 --steps 20 --keep rownumber", **columns)
    assert "2 features: RowNumber, x.\n" in output
    assert "counter" not in output


@pytest.mark.parametrize("empty", [np.empty, torch.empty])
def test_running_out_of_memory_gets_a_message(run, monkeypatch, empty):
    monkeypatch.setattr(Tuner, "best", lambda tuner: empty(2**55))
    with pytest.raises(UserError, match="not enough memory"):
        run("--batch-size 4", x=X, y=NOISE)
