"""What a finished run prints."""

from collections.abc import Sequence

from overparam.pipeline.commands import commands
from overparam.pipeline.ledger import CLAIMS
from overparam.pipeline.plan import Plan
from overparam.review.claims import INCONCLUSIVE, NOT_REPRODUCED
from overparam.review.verdicts import ours, tally, verdicts
from overparam.store.frames import read_frame


def announce(plan: Plan, drawn: Sequence[str], *, judged: bool, page_is_current: bool) -> str:
    """The count of verdicts and the page's path; or, after some exhibits alone, their verdicts."""
    page, lines = plan.figures / "index.html", [""]
    ending = [f"See {plan.drawings(n)[0]}" for n in drawn if not judged or n not in plan.reviewed]
    if "custom" in drawn:
        lines.append(read_frame(plan.parquet("custom"))["used"].iloc[0])
    if page_is_current:
        ending.append(f"Reviewer's page: {page}")
    elif page.exists() and set(drawn) & set(plan.reviewed):
        ending.append(f"{page} is out of date. The target `all` renews it.")
    if judged:
        claims = read_frame(plan.parquet("claims"))
        shown = claims[claims["verdict"].isin([NOT_REPRODUCED, INCONCLUSIVE])]
    else:
        own = {name: each for name, each in commands(plan).items() if name in drawn}
        shown = claims = verdicts(CLAIMS, plan.results, own)
    for _, claim in shown.iterrows():
        measured = (
            claim["reason"] if ours(claim) == "-" else f"{ours(claim)}, needs {claim['criterion']}"
        )
        reduced = " [reduced]" if claim["reduced"] else ""
        lines.append(f"  {claim['verdict']:<15}{claim['claim']}{reduced}: {measured}")
    if len(claims):
        variant = f", variant {plan.settings.variant}" if plan.settings.variant else ""
        lines.append(f"Verdicts at scale {plan.settings.scale}{variant}: {tally(claims)}.")
    return "\n".join(lines + ending)
