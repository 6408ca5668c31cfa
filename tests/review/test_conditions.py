"""A claim's conditions: their values in the runs, and what they do to a verdict."""

import json

import pandas as pd
import pytest

from made_up import ROWS
from overparam.jobs.gather import scalars
from overparam.planning.ledger import CLAIMS, find_claim
from overparam.planning.plan import Plan
from overparam.review import conditions, wording
from overparam.review.key_results import KEY_RESULTS
from overparam.review.verdicts import judge
from overparam.store.frames import read_frame
from overparam.studies.chapter_6.conditions import of_theorem_6_3_1
from project import ROOT

PROVENANCE = {"scale": "paper", "data": "synthetic", "stand_in": False, "stand_in_alike": False}
PROVENANCE |= {"diverged": False, "reduced": "", "changed": "", "run_key": "key"}


def unmet(rows):
    return [each.says.split(",")[0] for each in of_theorem_6_3_1(rows) if not each.met]


def planned(exhibit):
    runs = Plan({"scale": "paper"}, [exhibit]).runs[exhibit]
    return pd.DataFrame(scalars(run.settings) | run.columns for run in runs)


@pytest.mark.parametrize(
    ("holds", "change", "verdict"),
    [
        (False, {}, "not reproduced"),
        (False, {"penalty": 1e-5}, "inconclusive"),
        (False, {"dimension": 10_000}, "inconclusive"),
        (True, {"dimension": 10_000}, "reproduced"),
    ],
)
def test_only_a_miss_inside_the_conditions_refutes_a_claim(holds, change, verdict):
    rows = ROWS["theory_sparse"](holds).assign(**PROVENANCE | change)
    row = judge(find_claim("T6.3.1-gd"), rows)
    assert row["verdict"] == verdict
    assert (wording.UNMET in wording.warnings(row)) == bool(change)
    assert ("not met" in row["reason"]) == (verdict == "inconclusive")


def test_a_condition_that_cannot_be_checked_is_not_taken_for_met():
    rows = ROWS["theory_ntrf"](False).assign(**PROVENANCE)
    row = judge(find_claim("T5.3.4"), rows)
    assert row["verdict"] == "inconclusive"
    assert "cannot be checked" in row["reason"]


def test_a_condition_shows_the_run_that_is_furthest_from_it():
    values, limits = pd.Series([1, 9, 30]), pd.Series([2, 3, 20])
    assert conditions.at_most("x", values, limits) == ("x", "9 against 3", False)
    assert conditions.at_least("x", values, limits) == ("x", "1 against 2", False)
    assert conditions.at_most("x", values, 30).met
    assert not conditions.less_than("x", values, 30).met


def test_the_sparse_runs_meet_every_condition_but_that_on_the_step_size():
    assert unmet(planned("theory_sparse").query("below_limit")) == ["η < λ σ₀³ σ_p³"]


def test_table_6_2_is_outside_the_conditions():
    assert {"d ≥ n⁴", "s ≤ √d / (2n²)", "α < s σ_p² / n"} < set(unmet(planned("fig_6_2")))


def test_every_theorem_among_the_key_results_lists_its_conditions():
    recorded = read_frame(ROOT / "figures/reference/claims.parquet").set_index("claim")
    theorems = [name for result in KEY_RESULTS for name in result.claims.values() if name[0] == "T"]
    assert len(theorems) >= 11 and set(theorems) <= {claim.id for claim in CLAIMS}
    assert [name for name in theorems if not json.loads(recorded["conditions"][name])] == []
