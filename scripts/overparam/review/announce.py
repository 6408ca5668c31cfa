"""What a finished run prints."""

from collections.abc import Sequence

from overparam.pipeline.commands import commands
from overparam.pipeline.plan import Plan
from overparam.pipeline.store import read_frame
from overparam.review.claims import INCONCLUSIVE, NOT_REPRODUCED
from overparam.review.verdicts import ours, tally, verdicts


def announce(plan: Plan, drawn: Sequence[str], *, page_is_current: bool) -> str:
    """The verdicts and the page's path; or, after some exhibits alone, their files and verdicts."""
    page, lines = plan.figures / "index.html", [""]
    if page_is_current and not set(drawn) - set(plan.reviewed):
        claims = read_frame(plan.parquet("claims"))
        shown = claims[claims["verdict"].isin([NOT_REPRODUCED, INCONCLUSIVE])]
        ending = [f"Reviewer's page: {page}"]
    elif drawn:
        shown = claims = verdicts(
            plan.results, {n: c for n, c in commands(plan).items() if n in drawn}
        )
        ending = [f"Made {plan.drawings(name)[0]}" for name in drawn]
        if page.exists() and not page_is_current:
            ending.append(f"{page} is out of date. The target `all` renews it.")
    else:
        return ""
    for _, claim in shown.iterrows():
        measured = (
            claim["reason"] if ours(claim) == "-" else f"{ours(claim)}, needs {claim['criterion']}"
        )
        reduced = " [reduced]" if claim["reduced"] else ""
        lines.append(f"  {claim['verdict']:<15}{claim['claim']}{reduced}: {measured}")
    if len(claims):
        lines.append(f"Verdicts at scale {plan.settings.scale}: {tally(claims)}.")
    return "\n".join(lines + ending)
