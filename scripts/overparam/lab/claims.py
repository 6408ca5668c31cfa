"""A user's claims, made safe to judge."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import pandas as pd

from overparam.lab.loading.study import Study, showing
from overparam.lab.parts.statistics import Counted
from overparam.review.claims import Claim, Control
from overparam.review.estimates import Estimate

OF_THE_ROWS = ("untestable", "conditions", "inconclusive_miss", "detail")


def claims(study: Study) -> Iterator[Claim]:
    """The study's claims, marked as the user's. An error in one names its file and line."""
    for claim in study.claims:
        place, doing = study.source.find(claim.id, keyword="id"), f"in the claim {claim.id}"
        guarded = partial(_guarded, place, doing)
        changes = ((c, partial(guarded, partial(_changed, c))) for c in claim.wrong_versions)
        wrong = [replace(control, change=change) for control, change in changes]
        others: Any = {name: partial(guarded, getattr(claim, name)) for name in OF_THE_ROWS}
        measure = partial(guarded, partial(_with_interval, claim))
        yield replace(
            claim, by_user=True, measure=measure, controls=wrong or claim.controls, **others
        )


def _guarded(place: str, doing: str, function: Callable[..., Any], rows: pd.DataFrame) -> Any:
    with showing(place, doing, rows):
        return function(rows.copy())


def _changed(control: Control, rows: pd.DataFrame) -> pd.DataFrame:
    """Applies a control, and refuses one that writes to a misspelt column, since it would pass."""
    for column in control.columns:
        if column not in rows:
            raise KeyError(column)
    return control.change(rows)


def _with_interval(claim: Claim, rows: pd.DataFrame) -> Estimate:
    found = claim.measure(rows)
    if not (isinstance(found, Estimate) and all(isinstance(end, Real) for end in found)):
        raise TypeError(
            "a measure must return a number with its interval, as lab.mean, lab.log_slope and "
            "lab.Estimate(value, low, high) do"
        )
    if isinstance(found, Counted) and found.size > (runs := rows["run_key"].nunique()):
        raise ValueError(
            f"the interval would take {found.size} values of {runs} runs for independent. Pass "
            'one for each run, such as rows.groupby("run_key")[COLUMN].last(), or give your '
            "own interval as lab.Estimate(value, low, high)"
        )
    return found
