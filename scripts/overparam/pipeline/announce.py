"""What a finished run prints."""

import textwrap
from collections.abc import Sequence

import pandas as pd

from overparam.pipeline.judging import verdicts
from overparam.pipeline.ledger import find_claim
from overparam.pipeline.plan import Plan
from overparam.pipeline.steps import Steps
from overparam.review import wording
from overparam.review.claims import INCONCLUSIVE, NOT_REPRODUCED, NOT_TESTED, REPRODUCED
from overparam.store.frames import read_frame


def announce(steps: Steps, rules: set[str]) -> str:
    """The count of verdicts and the page's path; or, after some exhibits alone, their verdicts."""
    plan, lines = steps.plan, [""]
    drawn = [name for name in steps.names if name in rules and not steps.is_stale(steps.draw(name))]
    judged = "claims" in rules and not steps.is_stale(steps.judge())
    if judged:
        claims = read_frame(plan.parquet("claims"))
        doubtful = claims["verdict"].isin([NOT_REPRODUCED, INCONCLUSIVE])
        shown = claims[((doubtful & claims["counted"]) | claims["by_user"]) & ~claims["key_result"]]
        if len(key := wording.key_results(claims)) and "check" not in rules:
            lines.append(f"Key results, the papers' headline claims: {wording.short_tally(key)}.")
            lines += [_line(claim) for _, claim in key.iterrows()]
            lines += ["Other claims to look at:"] if len(shown) else []
    else:
        plans = dict.fromkeys((name for name in drawn if name in plan.runs), plan)
        shown = claims = verdicts(plan.results, plans, steps.robustness())
    if "check" in rules and len(claims):
        lines += _card(
            claims[claims["claim"] == find_claim(plan.settings.claim, plan.studies).id].iloc[0]
        )
    elif len(claims):
        lines += [_line(claim) for _, claim in shown.iterrows()]
        lines += [
            f"  Recorded as {c['recorded_verdict']} at scale {c['recorded_scale']}, "
            f"but {c['verdict']} here: {c['claim']}"
            for _, c in claims.iterrows()
            if wording.differs(c)
        ]
        lines += _tallies(claims, plan)
    if "custom" in drawn:
        lines.append(read_frame(plan.parquet("custom"))["used"].iloc[0])
    return "\n".join(
        [*lines, *_places(steps, [n for n in drawn if not judged or n not in plan.reviewed], drawn)]
    )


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
        parts = [claim["reason"]]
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
