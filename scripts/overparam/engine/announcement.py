"""What a finished run prints."""

import textwrap
from collections.abc import Sequence

import pandas as pd

from overparam.engine.receipts import Steps
from overparam.jobs.gather import read_exhibit
from overparam.planning.ledger import find_claim
from overparam.planning.plan import Plan
from overparam.reporting.judging import verdicts
from overparam.review import wording
from overparam.review.agreement import agreement
from overparam.review.claims import NOT_REPRODUCED, NOT_TESTED, REPRODUCED
from overparam.store.frames import read_frame


def announce(steps: Steps, rules: set[str]) -> str:
    """The count of verdicts and the page's path; or, after some exhibits alone, their verdicts."""
    plan, lines = steps.plan, [""]
    drawn = [name for name in steps.names if name in rules and not steps.is_stale(steps.draw(name))]
    judged = "claims" in rules and not steps.is_stale(steps.judge())
    names = plan.reviewed if judged else [name for name in drawn if name in plan.runs]
    if judged:
        claims = read_frame(plan.parquet("claims"))
    else:
        claims = verdicts(plan.results, dict.fromkeys(names, plan), steps.robustness())
    if "check" in rules and len(claims):
        lines += _card(
            claims[claims["claim"] == find_claim(plan.settings.claim, plan.studies).id].iloc[0]
        )
    elif len(claims):
        agreed = agreement(claims, (read_exhibit(plan.parquet(name)) for name in names))
        lines += [textwrap.fill(f"{agreed.conclusion} {agreed.runs}", 100)] if agreed else []
        lines += _highlights(claims) if judged else map(_line, _each(claims))
        if agreed and agreed.differences:
            lines.append("Different from the record:")
            lines += [f"  {name}: {told}" for name, told in agreed.differences.items()]
        lines += _tallies(claims, plan)
    if "custom" in drawn:
        lines.append(read_frame(plan.parquet("custom"))["used"].iloc[0])
    return "\n".join(
        [*lines, *_places(steps, [n for n in drawn if not judged or n not in plan.reviewed], drawn)]
    )


def _highlights(claims: pd.DataFrame) -> list[str]:
    """Of a whole build: the key results, and then any other miss and the user's own claims."""
    key, others = wording.key_results(claims), claims[~claims["key_result"]]
    others = others[(others["counted"] & (others["verdict"] == NOT_REPRODUCED)) | others["by_user"]]
    lines = []
    if len(key):
        lines += [f"Key results: {wording.short_tally(key)}.", *map(_line, _each(key))]
        lines += ["Other claims:"] if len(others) else []
    return [*lines, *map(_line, _each(others))]


def _each(claims: pd.DataFrame) -> list[pd.Series]:
    return [claim for _, claim in claims.iterrows()]


def _tallies(claims: pd.DataFrame, plan: Plan) -> list[str]:
    variant = f", variant {plan.settings.variant}" if plan.settings.variant else ""
    groups = {
        f"Verdicts at scale {plan.settings.scale}{variant}": wording.of_papers(claims),
        "Verdicts on your claims": wording.of_user(claims),
    }
    return [f"{name}: {wording.tally(rows)}." for name, rows in groups.items() if len(rows)]


def _line(claim: pd.Series) -> str:
    parts = [f"{wording.ours(claim)}, needs {claim['criterion']}"]
    if claim["verdict"] == NOT_TESTED:
        parts = [f"{claim['reason']} {claim['detail']}".strip()]
    if claim["reason"].startswith("Too few seeds"):
        parts.append("too few seeds for an interval")
    if claim["control_verdict"] == REPRODUCED:
        parts.append("its control passes too")
    if wording.holds(claim):
        parts.append(wording.robustness(claim))
    marks = "".join(f" [{warning.removesuffix(' size')}]" for warning in wording.warnings(claim))
    return f"  {wording.label(claim):<15}{claim['claim']}{marks}: {'; '.join(parts)}"


def _card(claim: pd.Series) -> list[str]:
    place = f" ({claim['place']})" if claim["place"] else ""
    facts = {"Claim": claim["claim"] + place, "Says": claim["says"]}
    facts |= wording.facts(claim)
    lines = [
        textwrap.fill(text, 100, initial_indent=f"{heading:<11}", subsequent_indent=" " * 11)
        for heading, text in facts.items()
    ]
    if claim["verdict"] == NOT_TESTED:
        lines.append(f"To test it {claim['command']}")
    return lines


def _places(steps: Steps, apart: Sequence[str], drawn: Sequence[str]) -> list[str]:
    plan, page = steps.plan, steps.plan.figures / "index.html"
    lines = [f"See {plan.drawings(name)[0]}" for name in apart]
    if not page.exists():
        return lines
    if not steps.is_stale(steps.page()):
        return [*lines, f"Reviewer's page: {page}"]
    stale = (
        f"{page}, review.md and claims.tex are" if steps.is_stale(steps.judge()) else f"{page} is"
    )
    if drawn:
        lines.append(f"{stale} out of date. The target `all` renews that.")
    return lines
