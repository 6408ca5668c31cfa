"""Each summary, on a small table whose answer is known."""

import math

import numpy as np
import pandas as pd
import pytest

from overparam.studies.chapter_2.summary import slack
from overparam.studies.chapter_3.summary import table_3_1
from overparam.studies.chapter_4 import summary as chapter_4
from overparam.studies.chapter_5.summary import fig_5_1
from overparam.studies.chapter_6.cifar10 import summary as cifar10
from overparam.studies.chapter_6.patches import summary as patches
from overparam.studies.volterra.summary import volterra_fig_2, with_controls

BOTH_READINGS = {"reading": "both", "for_equal_loss": True, "for_equal_iterations": True}


def test_slack_is_the_side_that_should_be_larger_over_the_other():
    rows = pd.DataFrame(
        {"part": ["bias", "variance", "total"], "exact": [2, 4, 6], "upper": 8, "lower": 1}
    )
    assert (slack(rows, "upper").tolist(), slack(rows, "lower").tolist()) == ([4, 2], [2, 4])


def test_ridge_matches_sgd_where_its_curve_falls_to_sgds_risk():
    shared = {"spectrum_decay": 1, "target_decay": 0, "settings": "{}", "run_key": "k"}
    shared |= {"code_digest": "c", "wall_seconds": 1, "cpu_seconds": 1, "dimension": 200}
    sgd = {
        "n_sgd": [5, 6],
        "sgd_risk": [0.02, 1e-9],
        "simulated_risk": 0.05,
        "step_size_at_edge": False,
    }
    n = np.array([10, 100, 1000])
    ridge = {"samples": n, "risk": 1 / n, "standard_error": 0.1 / n, "at_edge": 0, "penalty": 3}
    hard = {"n_sgd": [6, 5], "n_ridge_hard": [2, 1]}
    parts = {"tuned_sgd": sgd, "tuned_ridge": ridge, "hard_problem": hard}
    rows = pd.concat(
        pd.DataFrame(own | shared | {"experiment": name}) for name, own in parts.items()
    )
    matched, beyond = table_3_1(rows).to_dict("records")
    found = [matched[f"n_ridge{end}"] for end in ("", "_low", "_high", "_simulated")]
    assert found == pytest.approx([50, 50 / math.exp(0.196), 50 * math.exp(0.196), 20])
    assert (matched["n_ridge_hard"], beyond["n_ridge_hard"]) == (1, 2)
    assert beyond["flag"] == "n_ridge at the edge of its grid"


@pytest.mark.parametrize(("summary", "factor"), [(chapter_4.fig_4_2, 1), (chapter_4.fig_4_3, 0.01)])
def test_chapter_4_compares_at_the_common_loss_and_at_the_common_iteration(summary, factor):
    narrow = {"width": 8, "loss": [1, 0.8, 0.6, 0.4], "distance": [0, 1, 4, 9]}
    wide = {"width": 16, "loss": [1, 0.5, 0.1], "distance": [0, 2, 3]}
    rows = pd.concat(pd.DataFrame(own).reset_index(names="iteration") for own in (narrow, wide))
    rows = rows.assign(run_key=rows["width"], activations_changed=rows["distance"] / 100)
    runs = (
        summary(rows.assign(dataset="mnist", diverged=False, target_loss=0.05, **BOTH_READINGS))
        .groupby("width")
        .first()
    )
    assert (
        runs[["common_loss", "common_iteration", "ordered_from"]].to_numpy().tolist()
        == [[0.4, 2, 2]] * 2
    )
    assert runs["iterations_to_common_loss"].tolist() == pytest.approx([3, 1.25])
    assert (runs["at_common_loss"] / factor).tolist() == pytest.approx([9, 2.25])
    assert (runs["at_common_iteration"] / factor).tolist() == pytest.approx([4, 3])
    assert runs["final_loss"].tolist() == [0.4, 0.1]


def test_the_lemmas_ratios_divide_by_root_m_and_the_mean_slope():
    row = {"width": 16, "mean_slope": 0.5, "last_gradient": 1, "largest_gradient": 6}
    found = chapter_4.theory_gradients(pd.DataFrame([row])).iloc[0]
    assert (found["last_ratio"], found["largest_ratio"]) == (0.5, 3)


def test_the_least_width_is_where_half_the_seeds_have_fitted():
    rows = pd.DataFrame({"samples": [10] * 3 + [100] * 3, "least_width": [4, 12, 6, np.nan, 8, 16]})
    last = (found := fig_5_1(rows)).iloc[-1]
    assert found["width"].tolist() == [6] * 3 + [16] * 3
    references = [last[f"reference_{name}"] for name in ("n", "log3", "log2", "log1")]
    assert references == pytest.approx([60, 48, 24, 12])


def test_table_6_2_has_each_runs_end_beside_the_paper_and_the_control():
    rows = pd.DataFrame(
        {"run_key": [*"aabb"], "optimizer": ["adam", "adam", "gd", "gd"], "seed": 0}
    )
    rows = rows.assign(iteration=[0, 9, 0, 1], train_error=[0, 0, 0.5, 0.5], by_user=False)
    [row] = patches.table_6_2(rows.assign(untrained=[None, None, 1, 1])).to_dict("records")
    assert (row["iteration"], row["untrained_error"], row["paper_test_error"]) == (9, 0.5, 0.884)


def test_start_kept_is_the_coefficient_of_the_random_start():
    start = np.tile([1.0, -1.0], 64 * 363 // 2)
    rows = pd.DataFrame({"recipe": ["start", "table_6_1"], "filters": [start, 0.25 * start + 3]})
    unused = dict.fromkeys([*cifar10.WHOLE, "correct", "accuracy_by_epoch", "seed"], 0)
    found = cifar10.fig_6_1(rows.assign(**unused, experiment=["first_filters", "image_classifier"]))
    assert found["start_kept"].tolist() == pytest.approx([0.25] * 64)
    assert found["energy"].sum() == pytest.approx(64 * 363 * (9 + 1 / 16))


def test_each_step_gets_its_own_wrong_predictions():
    shared = {"samples": 9, "method": "sgd", "step_decay": 0, "run": 0, "runs": 1, "problem": 0}
    wrong = {f"{a}_{b}": [20, 10] for a in ("psi", "omega") for b in ("noiseless", "doubled")}
    runs = pd.DataFrame(shared | {"experiment": "volterra_gaussian", "step": [0, 1]})
    controls = pd.DataFrame(shared | wrong | {"experiment": "volterra_controls", "step": [1, 0]})
    assert with_controls(pd.concat([controls, runs]))["psi_doubled"].tolist() == [10, 20]


def test_each_resolvent_series_takes_its_own_data_and_statistic():
    rows = pd.DataFrame({"dataset": ["cifar10"] * 2 + ["mnist"] * 2, "random_features": [0, 9] * 2})
    rows = rows.assign(samples=32, largest=[1, 2, 3, 4], at_percentile=[5, 6, 7, 8])
    rows = rows.assign(
        contour_largest=-rows["largest"], contour_at_percentile=-rows["at_percentile"]
    )
    found = volterra_fig_2(rows).set_index("series")
    expected = {
        "cifar": 1,
        "cifar_features": 2,
        "mnist": 3,
        "mnist_cut": 7,
        "mnist_features_cut": 8,
    }
    assert found["value"].to_dict() == (-found["contour_value"]).to_dict() == expected
