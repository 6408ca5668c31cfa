"""Chapter 2's claims."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from overparam.review.claims import HIDDEN, Claim, at_most
from overparam.review.estimates import Estimate, exact, log_slope
from overparam.studies.chapter_2.names import SPECTRA


def bounds() -> Iterator[Claim]:
    def largest(smaller: str, larger: str, rows: pd.DataFrame) -> Estimate:
        return exact((rows[smaller] / rows[larger]).max())

    for place, averaging, column in (
        ("Theorem 2.2.4", "all", "upper"),
        ("Theorem 2.2.6", "all", "lower"),
        ("Corollary 2.2.7", "all", "large_step"),
        ("Corollary 2.2.8", "all", "crude"),
        ("Theorem 2.2.10", "tail", "upper"),
        ("Theorem 2.2.11", "tail", "lower"),
    ):
        lower = column == "lower"
        yield Claim(
            f"T{place.split()[1]}",
            "theory_bounds",
            place,
            f"The risk of SGD's {'tail average' if averaging == 'tail' else 'average'} "
            f"is {'at least' if lower else 'at most'} the bound.",
            f"largest ratio of {'bound to exact risk' if lower else 'exact risk to bound'}",
            partial(largest, *((column, "exact") if lower else ("exact", column))),
            at_most(1),
            {"averaging": averaging, "part": "total"},
            remark="In the form that its proof gives." if place.endswith("11") else "",
        )


def rates() -> Iterator[Claim]:
    def final_growth(rows: pd.DataFrame) -> Estimate:
        last = rows.nlargest(2, "steps")
        return exact(log_slope(last["steps"], last["risk"] / last["rate"]).value)

    for case, name in SPECTRA.items():
        yield Claim(
            f"T2.2.9-{case.replace('_', '-')}",
            "theory_rates",
            "Corollary 2.2.9",
            f"{name}: the risk falls at least at the stated rate.",
            "log-log slope of risk / rate between the two largest N",
            final_growth,
            at_most(0.05, refuted_above=0.25),
            {"case": case},
            remark=HIDDEN,
        )
    yield Claim(
        "T2.2.9-truncation",
        "theory_rates",
        "Our check",
        "Cutting the spectra does not matter.",
        "largest relative change of the risk at 4 times the dimension",
        lambda rows: exact((rows["risk_longer"] / rows["risk"] - 1).abs().max()),
        at_most(0.01),
    )


CLAIMS = [*bounds(), *rates()]
