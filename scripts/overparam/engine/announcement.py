"""What a finished run prints."""

import textwrap
from collections.abc import Sequence

import pandas as pd

from overparam.engine.steps import Steps
from overparam.jobs.gather import read_exhibit
from overparam.planning.plan import Plan
from overparam.reporting.judging import verdicts
from overparam.review import key_results, wording
from overparam.review.agreement import ALARM, agreement
from overparam.review.claims import NOT_TESTED, REPRODUCED, VERDICTS
from overparam.store.frames import read_frame

WIDTH = 100


def announce(steps: Steps, rules: set[str]) -> str:
    """The conclusion, the key results and the page's path; or some exhibits' own verdicts."""
    plan, lines = steps.plan, [""]
    if "check" in rules:
        return "\n".join(["", *card(read_frame(plan.parquet("check")).iloc[0])])
    drawn = [name for name in steps.names if name in rules and not steps.is_stale(steps.draw(name))]
    judged = "claims" in rules and not steps.is_stale(steps.judge())
    names = plan.reviewed if judged else [name for name in drawn if name in plan.runs]
    if judged:
        claims = read_frame(plan.parquet("claims"))
    else:
        claims = verdicts(plan, names, steps.robustness())
    if len(claims):
        if agreed := agreement(claims, (read_exhibit(plan.parquet(name)) for name in names)):
            lines += textwrap.wrap(agreed.conclusion, WIDTH)
        if judged and (results := key_results.judged(claims)):
            lines.append("Key results:")
            lines += [f"  {r.outcome:<25}{r.place}: {r.says}" for r in results]
            is_alarm = bool(agreed and agreed.kind == ALARM)
            differing = claims.apply(wording.differs, axis=1) & is_alarm
            lines += _lines(claims[claims["by_user"] | differing])
        else:
            lines += _lines(claims)
        lines += _tallies(claims, plan)
    if "custom" in drawn:
        lines.append(read_frame(plan.parquet("custom"))["used"].iloc[0])
    outside_the_page = [name for name in drawn if not judged or name not in plan.reviewed]
    return "\n".join([*lines, *_places(steps, outside_the_page, drawn)])


def card(claim: pd.Series) -> list[str]:
    """Everything about one claim."""
    place = f" ({claim['place']})" if claim["place"] else ""
    facts = {"Claim": claim["claim"] + place, "Says": claim["says"], **wording.facts(claim)}
    if claim["settle_command"]:
        facts["Full size"] = f"It takes {claim['settle_cost']} Run: {claim['settle_command']}"
    return [
        textwrap.fill(text, WIDTH, initial_indent=f"{heading:<11}", subsequent_indent=" " * 11)
        for heading, text in facts.items()
    ]


def _tallies(claims: pd.DataFrame, plan: Plan) -> list[str]:
    variant = f", variant {plan.settings.variant}" if plan.settings.variant else ""
    groups = {
        f"Verdicts at scale {plan.settings.scale}{variant}": wording.of_papers(claims),
        "Verdicts on your claims": wording.of_user(claims),
    }
    return [f"{name}: {wording.tally(rows)}." for name, rows in groups.items() if len(rows)]


def _lines(claims: pd.DataFrame) -> list[str]:
    return [
        textwrap.fill(_line(claim), WIDTH, subsequent_indent=" " * 17, break_on_hyphens=False)
        for _, claim in claims.iterrows()
    ]


def _line(claim: pd.Series) -> str:
    """A claim's verdict, and its statistic beside the recorded one."""
    statistic = f"{claim['statistic']} " if claim["statistic"] else ""
    parts = [f"{statistic}{wording.ours(claim)}, needs {claim['criterion']}"]
    if claim["verdict"] == NOT_TESTED:
        parts = [f"{claim['reason']} {claim['detail']}".strip().removesuffix(".")]
    if claim["recorded_verdict"] in VERDICTS and not pd.isna(claim["recorded_value"]):
        parts.append(f"recorded {wording.ours(claim, 'recorded_')}")
    if claim["reason"].startswith("Too few seeds"):
        parts.append("too few seeds for an interval")
    if claim["control_verdict"] == REPRODUCED:
        parts.append("its control passes too")
    if wording.holds(claim):
        parts.append(wording.holds(claim))
    marks = "".join(f" [{warning.removesuffix(' size')}]" for warning in wording.warnings(claim))
    return f"  {wording.label(claim):<15}{claim['claim']}{marks}: {'; '.join(parts)}"


def _places(steps: Steps, shown: Sequence[str], drawn: Sequence[str]) -> list[str]:
    plan, page = steps.plan, steps.plan.figures / "index.html"
    lines = [f"See {plan.drawings(name)[0]}" for name in shown]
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
