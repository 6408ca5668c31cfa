"""The sentence that says whether a run agrees with the record."""

import json

import pandas as pd
import pytest

from overparam.review.agreement import agreement
from overparam.review.comparison import beside_recorded
from overparam.review.verdicts import STAND_IN
from overparam.store import machine

RECORDED = pd.DataFrame({"claim": [*"abcd"], "verdict": "reproduced", "value": 1.0, "low": 0.9})
RECORDED = RECORDED.assign(high=1.1, scale="paper", reduced="", runs_digest="full", reason="")
RECORDED = RECORDED.assign(
    counted=True, by_user=False, code="x+y", from_record=False, diverged=False
)
SETTINGS = {"cnn.width": "20", "cnn.seeds": "[0, 1, 2]"}
RECORDED = RECORDED.assign(settings=json.dumps(SETTINGS))
HERE = machine.origin()["machine_id"]
RUNS = pd.DataFrame({"run_key": [*"wwxyz"], "machine_id": [HERE, HERE, HERE, "other", None]})
SMALLER = {"reduced": "seeds 2 of 5", "runs_digest": "small"}
FEWER_SEEDS = SMALLER | {"settings": json.dumps(SETTINGS | {"cnn.seeds": "[0, 1]"})}
SMALLER |= {"settings": json.dumps(SETTINGS | {"cnn.width": "10"})}
FAR = {"value": 5.0, "low": 4.0, "high": 6.0}


def compared(**changes):
    rows = [row | changes.get(row["claim"], {}) for row in RECORDED.to_dict("records")]
    return agreement(beside_recorded(pd.DataFrame(rows), RECORDED), [RUNS.assign(hardware="cpu")])


def test_a_smaller_run_agrees_and_lists_each_difference():
    found = compared(
        a=SMALLER | {"verdict": "inconclusive"},
        b=SMALLER | FAR,
        c={"verdict": "not tested", "reason": STAND_IN},
    )
    assert found.conclusion == (
        "Your run agrees with the record. It tested 0 of the 18 key results. Of 3 verdicts, 2 are "
        "the same, and none is reversed."
    )
    assert found.details.startswith(
        "Of the claims, 1 is inconclusive at this size or with these seeds; 1 has the same "
        "verdict with another statistic; 1 needs the real data."
    )
    assert list(found.differences) == ["a", "b"]
    assert found.differences["b"] == (
        "recorded 1 (0.9 to 1.1), reproduced; yours 5 (4 to 6), reproduced. Other settings can "
        "explain it: cnn.width is 10 (recorded: 20)."
    )
    assert found.kind == "all-clear"


def test_fewer_seeds_explain_a_wider_interval_and_not_one_that_lies_apart():
    assert compared(a=FEWER_SEEDS | {"verdict": "inconclusive", "low": -1}).kind == "all-clear"
    assert compared(a=FEWER_SEEDS | FAR | {"low": None, "high": None}).kind == "all-clear"
    found = compared(a=FEWER_SEEDS | FAR)
    assert found.kind == "alarm"
    assert "Other seeds cannot explain" in found.differences["a"]


def test_other_runs_from_the_same_settings_explain_nothing():
    found = compared(a=FAR | {"runs_digest": "other"})
    assert found.kind == "alarm"
    assert found.differences["a"].endswith("nothing explains it.")


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (SMALLER | {"verdict": "not reproduced"}, "1 is reversed"),
        (FAR, "1 differs in a way that no code or setting explains"),
        ({"verdict": "inconclusive"}, "1 differs in a way"),
        (SMALLER | {"verdict": "not tested", "diverged": True}, "1 is lost to runs that diverged"),
    ],
)
def test_a_reversal_a_divergence_or_an_unexplained_difference_is_no_agreement(change, told):
    found = compared(a=change)
    assert found.conclusion.startswith("Your run does not agree with the record.")
    assert told in found.conclusion + found.details


def test_other_code_is_named_before_a_smaller_size():
    found = compared(a=SMALLER | {"verdict": "inconclusive", "code": "x+z"})
    assert found.conclusion.startswith("Your code is not the record's. Your run does not agree")
    assert found.differences["a"].endswith("The code is not the record's, which can explain it.")
    assert "is no check of it" in compared(a={"code": "z"}).conclusion
    assert compared(a={"code": "x"}).conclusion.startswith("Your run agrees")


def test_a_recorded_run_is_no_agreement_with_the_record():
    recorded = {name: {"from_record": True} for name in "abcd"}
    assert "are no check of them" in compared(**recorded).conclusion
    assert "Of 1 verdicts" in compared(**recorded | {"a": {}}).conclusion


def test_a_run_in_which_nothing_is_the_same_does_not_claim_to_agree():
    doubts = {name: SMALLER | {"verdict": "inconclusive"} for name in "abcd"}
    assert "neither confirms nor contradicts" in compared(**doubts).conclusion


def test_a_run_that_tests_nothing_does_not_claim_to_agree():
    untested = {name: {"verdict": "not tested"} for name in "abcd"}
    assert compared(**untested).conclusion.startswith("Your run tests no claim")


def test_runs_are_counted_by_where_they_were_computed():
    told = compared().details
    assert told.startswith("Of the 4 runs shown, 2 were computed on this machine")
    assert told.endswith("; 1 was copied in; 1 does not say where.")
