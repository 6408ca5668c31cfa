"""Chapter 2's claims."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from overparam.review.claims import HIDDEN, Claim, Control, at_most, instead
from overparam.review.estimates import Estimate, exact, slope
from overparam.studies.chapter_2.names import SPECTRA
from overparam.studies.chapter_2.summary import BOUNDS, slack


def bounds() -> Iterator[Claim]:
    def largest(column: str, rows: pd.DataFrame) -> Estimate:
        return exact((1 / slack(rows, column)).max())

    def report(column: str, rows: pd.DataFrame) -> str:
        parts = slack(rows, column).groupby(rows["part"])
        told = (
            f"{part} {s.min():.3g} at least and {s.median():.3g} at the median" for part, s in parts
        )
        return f"Slack over {parts.size().max()} cases, as a factor: {'; '.join(told)}."

    def scaled(column: str, part: str, factor: float, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(**{column: rows[column] * np.where(rows["part"] == part, factor, 1)})

    for place, (averaging, column) in BOUNDS.items():
        lower = column == "lower"
        factor, size = (100, "larger") if lower else (0.01, "smaller")
        yield Claim(
            id=f"T{place.split()[1]}",
            exhibit="theory_bounds",
            place=place,
            says=f"The risk of SGD's {'tail average' if averaging == 'tail' else 'average'} "
            f"is {'at least' if lower else 'at most'} the bound.",
            statistic=f"largest ratio of {'bound to exact risk' if lower else 'exact risk to bound'}, "
            "over the instances and over bias and variance apart",
            measure=partial(largest, column),
            criterion=at_most(1),
            controls=[
                Control(f"its {part} terms 100 times {size}", partial(scaled, column, part, factor))
                for part in ("bias", "variance")
            ],
            where={"averaging": averaging},
            remark="In the form that its proof gives." if place.endswith("11") else "",
            detail=partial(report, column),
        )


def rates() -> Iterator[Claim]:
    def excess(rows: pd.DataFrame) -> Estimate:
        last = rows[rows["steps"] >= 2**24]
        return exact(
            slope(np.log(np.log(last["steps"])), np.log(last["risk"] / last["rate"])).value
        )

    slower = {
        "two_level": "N^0.6 large eigenvalues",
        "polynomial": "eigenvalues k^-1.4",
        "logarithmic": "eigenvalues 1 / (k log^1.1 k)",
        "exponential": "eigenvalues exp(-sqrt k)",
    }
    for case, name in SPECTRA.items():
        yield Claim(
            id=f"T2.2.9-{case.replace('_', '-')}",
            exhibit="theory_rates",
            place="Corollary 2.2.9",
            says=f"{name}: the risk falls at least at the stated rate.",
            statistic="the power of log N by which risk / rate grows, from N = 2^24 to 2^32",
            measure=excess,
            criterion=at_most(0.5, refuted_above=1),
            controls=[instead(f"a slower spectrum, with {slower[case]}", risk="slower_risk")],
            where={"case": case, "panel": "limit"},
            remark=HIDDEN,
        )
    yield Claim(
        id="T2.2.9-truncation",
        exhibit="theory_rates",
        place="Our check",
        says="Cutting the spectra does not matter.",
        statistic="largest relative change of the risk at 4 times the dimension",
        measure=lambda rows: exact((rows["risk_longer"] / rows["risk"] - 1).abs().max()),
        criterion=at_most(0.01),
        controls="None: it checks our own numerics, and the paper has no version of it to get wrong.",
        where={"panel": "stepped"},
    )


CLAIMS = [*bounds(), *rates()]
