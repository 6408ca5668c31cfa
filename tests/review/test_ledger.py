"""What must be true of every claim, and of the rule that judges it."""

import pytest

from overparam.planning.ledger import CLAIMS
from overparam.review.claims import Criterion, above, at_most, below
from overparam.review.estimates import Estimate
from project import ROOT


def test_every_claim_can_be_found_by_searching_for_its_id():
    code = "".join(path.read_text() for path in (ROOT / "scripts").rglob("claims*.py"))
    assert [claim.id for claim in CLAIMS if f'"{claim.id}"' not in code] == []


def test_no_two_claims_say_the_same():
    assert len({claim.says for claim in CLAIMS}) == len(CLAIMS)


def test_what_could_not_have_failed_or_rests_on_our_own_method_is_not_counted():
    comparisons = ("V2-", "T2.2.9-truncation", "T5.4.2", "5.1-polylog", "T5.3.3")
    assert [c.counted for c in CLAIMS if c.id.startswith(comparisons)] == [False] * 17


@pytest.mark.parametrize(
    ("criterion", "estimate", "verdict"),
    [
        (above(0), Estimate(1, 0.1, 2), "reproduced"),
        (above(0), Estimate(1, -0.1, 2), "inconclusive"),
        (above(0), Estimate(-1, -2, 0.1), "inconclusive"),
        (above(0), Estimate(-1, -2, -0.1), "not reproduced"),
        (below(0), Estimate(-1, -2, 0.1), "inconclusive"),
        (below(0), Estimate(1, -0.1, 2), "inconclusive"),
        (below(0), Estimate(1, 0.1, 2), "not reproduced"),
        (Criterion(-1, 1), Estimate(0, -0.5, 1.5), "inconclusive"),
        (Criterion(-1, 1), Estimate(0, -1.5, 0.5), "inconclusive"),
        (at_most(0, refuted_above=1), Estimate(2, 0.9, 3), "inconclusive"),
        (at_most(0, refuted_above=1), Estimate(2, 1.1, 3), "not reproduced"),
    ],
)
def test_the_interval_decides_and_not_the_point_estimate(criterion, estimate, verdict):
    assert criterion.verdict(estimate) == verdict
