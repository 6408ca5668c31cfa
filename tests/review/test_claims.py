"""Each criterion, on made-up rows that meet it and on rows that break it."""

import math
from itertools import product

import numpy as np
import pandas as pd
import pytest
from overparam.names import METHODS, MODELS, SPECTRA, THEOREMS
from overparam.published import RESOLVENT
from scipy import stats

from overparam.pipeline.catalog import STANDARD
from overparam.pipeline.commands import Commands
from overparam.review.claims import Criterion, above, at_most
from overparam.review.estimates import Estimate, log_slope, mean
from overparam.review.verdicts import CLAIMS, judge

COMMANDS = Commands("rerun", "own scale", "laptop", "paper")
SIZES, SEEDS = [100, 400, 1600], [0, 1, 2]
PROVENANCE = {"scale": "laptop", "data": "synthetic", "stand_in": False, "diverged": False}
PROVENANCE |= {"reduced": "", "changed": "", "run_key": "key", "epochs": 100, "train_images": 50000}


def grid(**axes):
    frame = pd.DataFrame(product(*axes.values()), columns=list(axes))
    return frame.assign(wobble=1 + 0.001 * np.random.default_rng(0).normal(size=len(frame)))


def ridge(holds):
    f = grid(spectrum_decay=[1, 2], target_decay=[0, 10], n_sgd=SIZES)
    n = (3 * f.n_sgd if holds else f.n_sgd**0.5) * f.wobble
    return f.assign(n_ridge=n, n_ridge_low=0.9 * n, n_ridge_high=1.1 * n)


def descent(holds):
    f = grid(dataset=["mnist", "cifar10"], width=SIZES, seed=SEEDS)
    value = f.width ** (-0.5 if holds else 0.5) * f.wobble
    return f.assign(
        iterations_to_common_loss=value, at_common_loss=value, at_common_iteration=value
    )


def width(holds):
    f = grid(samples=SIZES, seed=SEEDS)
    return f.assign(least_width=(np.log(f.samples) if holds else f.samples**1.2) * f.wobble)


def accuracy(holds):
    f = grid(model=MODELS, optimizer=["sgd", "adam"])
    return f.assign(
        correct=[np.arange(1000) < (900 if (o == "sgd") == holds else 800) for o in f.optimizer]
    )


def filters(holds):
    f = grid(optimizer=["sgd", "adam"], filter=range(64))
    return f.assign(
        energy=1.0,
        high_frequency_energy=np.where((f.optimizer == "adam") == holds, 0.5, 0.2) * f.wobble,
    )


def errors(holds):
    f = grid(optimizer=["adam", "gd"], seed=SEEDS)
    return f.assign(
        train_error=0.0 if holds else 0.1,
        test_error=np.where(f.optimizer == "adam", 0.9, 0) if holds else 0.3,
    )


def curves(holds):
    f = grid(optimizer=["adam", "gd"], seed=SEEDS, iteration=range(101))
    t, adam = f.iteration / 100, f.optimizer == "adam"
    rise = np.tanh(8 * t)
    feature = np.where(adam, np.minimum(t, 0.1 - t), rise) if holds else np.where(adam, 2 - t, t)
    noise = np.where(adam, rise, 0.001) if holds else t
    return f.assign(feature_learning=feature, noise_memorisation=noise)


def bands(holds):
    f = grid(series=METHODS, samples=SIZES, run=range(10), step=[0, 1])
    f = f.assign(method=f.series, psi=1.0, omega=1.0, panel="digits")
    value = f.wobble + (f.samples**-0.5 if holds else f.samples / 1000)
    tuning = grid(step_size=[0.1, 0.2], momentum=[0], run=range(5)).assign(panel="tuning")
    tuning = tuning.assign(
        psi=tuning.step_size, loss=tuning.step_size ** (1 if holds else -1) * tuning.wobble
    )
    return pd.concat([f.assign(loss=value, statistic=value), tuning], ignore_index=True)


def resolvent(holds):
    f = grid(series=RESOLVENT, samples=SIZES, draw=SEEDS)
    return f.assign(value=f.samples ** np.where((f.series == "mnist") == holds, 0, -0.4) * f.wobble)


def bounds(holds):
    upper = 4 if holds else 0.9
    f = grid(averaging=["all", "tail"], part=["total"])
    return f.assign(exact=1, upper=upper, large_step=upper, crude=upper, lower=1 / upper)


def rates(holds):
    f = grid(case=SPECTRA, steps=SIZES)
    risk = f.steps ** (-0.6 if holds else -0.1)
    return f.assign(rate=f.steps**-0.5, risk=risk, risk_longer=risk * (1 if holds else 1.1))


def inflation(holds):
    f = grid(theorem=THEOREMS, size=SIZES, seed=SEEDS)
    return f.assign(ridge_risk=1.0, sgd_risk=f.wobble * f["size"] ** (0 if holds else 1))


def ntrf(holds):
    f = grid(panel=["optimisation", "linearisation", "generalisation"], samples=SIZES, seed=SEEDS)
    value = f.samples ** (-1.2 if holds else 0.2) * f.wobble
    f = f.assign(width=f.samples, linearisation_error=value, gd_error=value, sgd_error=value)
    return f.assign(ntrf_loss=0.01, ntrf_gap=0, gd_loss=(0.02 if holds else 0.6) * f.wobble)


def convex(holds):
    f = grid(model=["linear", "cnn"], optimizer=["adam", "gd"], seed=SEEDS, iteration=[1])
    apart = (f.optimizer == "adam") & ((f.model == "cnn") == holds)
    return f.assign(distance=1e-5 if holds else 0.1, test_error=0.9 * apart)


def sweep(holds):
    f = grid(
        swept=["batch_size", "feature_noise", "penalty"],
        value=[2, 100, 200],
        optimizer=["adam", "sign", "gd"],
        seed=SEEDS,
    )
    fails = (f.optimizer != "gd") & ((f.value > 2) | (f.swept == "penalty"))
    return f.assign(examples=200, test_error=0.9 * fails * holds)


ROWS = {
    "fig_3_1": ridge,
    "fig_4_1": descent,
    "fig_4_2": descent,
    "fig_4_3": descent,
    "fig_5_1": width,
    "table_6_1": accuracy,
    "fig_6_1": filters,
    "table_6_2": errors,
    "fig_6_2": curves,
    "volterra_fig_1": bands,
    "volterra_fig_2": resolvent,
    "volterra_fig_3": bands,
    "theory_bounds": bounds,
    "theory_rates": rates,
    "theory_inflation": inflation,
    "theory_ntrf": ntrf,
    "theory_convex": convex,
    "theory_adam_sweep": sweep,
    "theory_volterra": bands,
}
BY_ID = {claim.id: claim for claim in CLAIMS}


def judged(claim, holds=True, **changes):
    return judge(claim, ROWS[claim.exhibit](holds).assign(**PROVENANCE | changes), COMMANDS)


@pytest.mark.parametrize("claim", CLAIMS, ids=BY_ID)
def test_each_criterion_can_pass_and_can_fail(claim):
    assert judged(claim, True)["verdict"] == "reproduced"
    assert judged(claim, False)["verdict"] == "not reproduced"


def test_every_exhibit_with_an_experiment_has_a_claim():
    assert len(BY_ID) == len(CLAIMS)
    assert set(STANDARD) - {claim.exhibit for claim in CLAIMS} == {"table_3_1", "table_5_1"}


@pytest.mark.parametrize(
    ("change", "reason", "command"),
    [
        ({"stand_in": True}, "Stand-in", "paper"),
        ({"changed": "alexnet.epochs 3 (paper: 100)"}, "epochs 3 (paper: 100)", "own scale"),
        ({"epochs": 1}, "too briefly", "paper"),
        ({"diverged": True}, "diverged", "own scale"),
        ({"model": "vgg16"}, "leave out", "paper"),
    ],
)
def test_an_untested_claim_says_why_and_how_to_test_it(change, reason, command):
    row = judged(BY_ID["6.1-gap-resnet18"], **change)
    assert (row["verdict"], row["command"]) == ("not tested", command)
    assert reason in row["reason"]
    assert math.isnan(row["value"])


def test_alexnet_can_be_tested_on_a_laptop():
    assert judged(BY_ID["6.1-gap-alexnet"], stand_in=True)["command"] == "laptop"


def test_a_reduced_size_gets_a_verdict_and_a_mark():
    row = judged(BY_ID["6.1-gap-alexnet"], reduced="epochs 10 of 100")
    assert (row["verdict"], row["reduced"]) == ("reproduced", "epochs 10 of 100")
    assert (row["value"], row["paper_value"]) == pytest.approx((10, 2.14))


@pytest.mark.parametrize(
    ("criterion", "estimate"),
    [
        (above(0), Estimate(1, -1, 3)),
        (above(0), mean([5])),
        (Criterion(-1, 1), Estimate(0, -2, 2)),
        (at_most(0, refuted_above=1), Estimate(0.5, 0.4, 0.6)),
        (above(0), log_slope([1, 2, 4], [1, 2, math.nan])),
    ],
)
def test_doubt_is_inconclusive(criterion, estimate):
    assert criterion.verdict(estimate) == "inconclusive"


def test_intervals_match_scipy():
    x, y = np.random.default_rng(0).uniform(1, 2, (2, 9))
    assert mean(y)[1:] == pytest.approx(tuple(stats.ttest_1samp(y, 0).confidence_interval()))
    fit = stats.linregress(np.log(x), np.log(y))
    half = stats.t.ppf(0.975, 7) * fit.stderr
    assert log_slope(x, y) == pytest.approx((fit.slope, fit.slope - half, fit.slope + half))
