"""The statistics and controls of Chapters 3 and 5 and the Volterra paper, on known answers."""

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats

from made_up import grid
from overparam import linear
from overparam.planning.ledger import find_claim
from overparam.planning.plan import Plan
from overparam.review.estimates import log_slope
from overparam.studies.chapter_3.train import hard_problem
from overparam.volterra.resolvent import contour, off_diagonal, resolvent
from project import TINY, made


def test_on_the_hard_problem_ridge_matches_sgd_with_a_handful_of_samples():
    [row] = hard_problem(n_sgd=400, runs=200, seed=0).to_dict("records")
    problem = {"spectrum": [1, 1 / 400], "w_star": [0, 20], "noise_variance": 1}
    risks = [
        linear.sgd_risk(**problem, step_size=step, burn_in=200, steps=200)
        for step in np.linspace(0.3, 0.7, 9)
    ]
    assert row["sgd_risk"] == pytest.approx(min(risks), rel=0.15)
    # Least squares has the risk 1 / (n - 3) here, and a tuned penalty can only lower that.
    assert 2 <= row["n_ridge_hard"] <= 4 + 1 / row["sgd_risk"] < 20


def test_each_row_of_figure_3_1_has_the_hard_problem_of_its_size(own_folder):
    rows = made("fig_3_1", TINY)
    for n, same in rows.groupby("n_sgd"):
        expected = hard_problem(n_sgd=n, runs=3, seed=0)["n_ridge_hard"].item()
        assert same["n_ridge_hard"].tolist() == [expected] * 6


def test_theorem_5_3_3_is_judged_only_where_it_promises_something():
    claim = find_claim("T5.3.3")
    rows = pd.DataFrame(
        {"ntrf_loss": [0.5, 0.1], "gd_loss": [0.69, 0.03], "ntrf_gap": 0, "seed": 0}
    )
    assert claim.measure(rows).value == pytest.approx(0.1)
    assert not claim.untestable(rows)
    assert "untrained" in claim.untestable(rows[:1])


def test_more_runs_on_the_same_problems_do_not_narrow_a_slopes_interval():
    problems = grid(samples=[100, 400, 1600], problem=range(3)).assign(psi=1.0)
    errors = problems["samples"] ** -0.5 * 1.5 ** problems["problem"]
    rows = pd.concat(problems.assign(loss=1 + errors, run=run) for run in range(30))
    found = find_claim("T7-sgd").measure(rows.reset_index())
    assert found == pytest.approx(log_slope(problems["samples"], errors))


def test_errors_at_different_steps_do_not_cancel_on_mnist():
    errors = np.random.default_rng(0).normal([0, 0.08, -0.1], 0.01, (50, 3))
    rows = grid(run=range(50), step=range(3)).assign(psi=2.0, loss=2 + 2 * errors.ravel())
    low, high = stats.ttest_1samp(-errors[:, 2], 0).confidence_interval(1 - 0.05 / 2)
    assert find_claim("T7-mnist").measure(rows) == pytest.approx((-errors[:, 2].mean(), low, high))


def test_each_volterra_problem_has_its_own_prediction_controls_and_run_numbers(own_folder):
    rows = made("volterra_fig_3", TINY)
    problems = rows.groupby(["samples", "problem"])
    assert problems["run"].unique().map(list).to_dict() == {
        (20, 0): [0, 1, 2, 3],
        (20, 1): [4, 5],
        (40, 0): [0, 1, 2, 3],
    }
    start = problems.first()
    assert start["psi"].nunique() == 3
    assert start["psi_doubled"].tolist() == pytest.approx(start["loss"].tolist())


def test_neighbouring_seeds_share_no_volterra_problem():
    plans = (Plan({"concentration": {"seed": seed}}, ["volterra_fig_3"]) for seed in (0, 1))
    first, second = ({run.key for run in plan.runs["volterra_fig_3"]} for plan in plans)
    assert first.isdisjoint(second)


def test_five_repeated_rows_meet_the_criterion_on_the_contour():
    """That is why the claims on the resolvent are not counted."""
    five, rows = torch.from_numpy(np.random.default_rng(0).normal(size=(5, 30))), []
    for n in (20, 40, 80, 160):
        A = five.repeat(n // 5, 1)
        values, vectors = torch.linalg.eigh(A @ A.T)
        entries = (off_diagonal(resolvent(values / values[-1], vectors, z)) for z in contour(1, 8))
        rows.append({"samples": n, "contour_value": max(each.max().item() for each in entries)})
    claim = find_claim("V2-cifar")
    assert claim.criterion.verdict(claim.measure(pd.DataFrame(rows))) == "reproduced"
    assert not claim.counted
