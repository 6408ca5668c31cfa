"""Volterra Figure 2: whether Assumption 3 holds, whether we get the published points, and whether
those points support the caption."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from overparam.review.claims import Claim, Control, above, at_most, below, shuffled
from overparam.review.estimates import Estimate, log_slope, mean
from overparam.studies.volterra.published import RESOLVENT, RESOLVENT_SAMPLES

SUBJECTS = {
    "cifar": "CIFAR's pixels",
    "cifar_features": "CIFAR's random features",
    "mnist": "MNIST's pixels, outliers included,",
    "mnist_cut": "MNIST's pixels, cut at the percentile,",
    "mnist_features_cut": "MNIST's random features, cut at the percentile,",
}
SISTER = 'The published values were read from a sister paper, "High-dimensional Optimization".'


def resolvent() -> Iterator[Claim]:
    for series, subject in SUBJECTS.items():
        name, breaks, own = series.replace("_", "-"), series == "mnist", {"series": series}
        verb, criterion = ("break", above(-0.25)) if breaks else ("meet", below(-0.25))
        other = "mnist_cut" if breaks else "mnist"
        swap = " CIFAR-10 replaces CIFAR-5M unless resolvent.cifar5m is set." * ("cifar" in series)
        yield Claim(
            id=f"V2-{name}",
            exhibit="volterra_fig_2",
            place="Volterra Figure 2",
            says=f"{subject} {verb} the off-diagonal condition of Assumption 3.",
            statistic="log-log slope, on n, of the entry's largest value over the contour",
            measure=lambda rows: log_slope(rows["samples"], rows["contour_value"]),
            criterion=criterion,
            controls=[
                Control("the entries cut at the percentile", where={"series": other})
                if breaks
                else shuffled("samples", "sizes", by="draw")
            ],
            where=own,
            remark=f"A is scaled to a bounded norm, as Assumption 1 asks.{swap}",
            untestable=lambda rows: (
                "contour_points is 0." * bool(rows["contour_value"].isna().all())
            ),
            detail=_levels,
        )
        yield Claim(
            id=f"V2-points-{name}",
            exhibit="volterra_fig_2",
            place="Volterra Figure 2",
            says=f"{subject} give the published points.",
            statistic="typical factor between our entry at z and the published one",
            measure=_factor,
            criterion=at_most(1.5, refuted_above=np.inf),
            controls=[
                Control(
                    "the published points of another series",
                    partial(_against, "cifar" if breaks else "mnist"),
                )
            ],
            where=own,
            remark=f"The paper states no z or scaling; ours are fitted to those. {SISTER}{swap}",
            cause="The paper gives no z, scaling or random features, so the miss may be ours.",
        )
        yield Claim(
            id=f"V2-caption-{name}",
            exhibit="volterra_fig_2",
            place="Volterra Figure 2",
            says=f"The published points show that {subject} {verb} the off-diagonal condition.",
            statistic="log-log slope of the published points on n",
            measure=_published_slope,
            criterion=criterion,
            controls=[
                Control(
                    f"the published points of {SUBJECTS[other].rstrip(',')}",
                    where={"series": other},
                )
            ],
            where=own,
            paper=RESOLVENT[series][0],
            remark=f"No run of ours is in this. {SISTER}",
            detail=_crossing,
            cause="The points are below n^-1/4 at the sizes shown, but fall too slowly to stay so. "
            f"This is about the figure as evidence; V2-{name} tests the condition itself.",
            on_published=True,
        )


def _factor(rows: pd.DataFrame) -> Estimate:
    gaps = (rows["value"] / rows["paper_value"]).transform("log").abs()
    return Estimate(*np.exp(mean(gaps.groupby(rows["draw"]).mean())))


def _against(series: str, rows: pd.DataFrame) -> pd.DataFrame:
    points = dict(zip(RESOLVENT_SAMPLES, RESOLVENT[series][1], strict=True))
    return rows.assign(paper_value=rows["samples"].map(points))


def _published_slope(rows: pd.DataFrame) -> Estimate:
    return log_slope(RESOLVENT_SAMPLES, RESOLVENT[rows["series"].iloc[0]][1])


def _levels(rows: pd.DataFrame) -> str:
    n = rows["samples"].max()
    entry = rows.loc[rows["samples"] == n, "contour_value"].mean()
    return f"At n = {n:,} the entry is {entry:.2g}, and the limit n^-1/4 is {n**-0.25:.2g}."


def _crossing(rows: pd.DataFrame) -> str:
    points = np.array(RESOLVENT[rows["series"].iloc[0]][1])
    below_limit = (points < np.array(RESOLVENT_SAMPLES) ** -0.25).sum()
    return f"{below_limit} of the {len(points)} points are below n^-1/4 itself."


CLAIMS = [*resolvent()]
