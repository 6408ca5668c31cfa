"""`overparam --list`: the exhibits, and what each would cost under the user's settings."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from overparam.errors import UserError
from overparam.planning.catalog import EXHIBITS, RECORDED
from overparam.planning.plan import Plan
from overparam.review.wording import duration
from overparam.settings.general import SCALES
from overparam.studies.chapter_6.cifar10.exhibits import SLOW_BFLOAT16, seconds_on_this_cpu


def exhibits_and_costs(user: Mapping[str, Any]) -> str:
    """One line for each exhibit, with its estimated time at each scale."""
    asked = Plan(user)
    plans: dict[str, Plan] = {asked.settings.scale: asked}
    for scale in set(SCALES) - set(plans):
        with suppress(UserError):  # As when they ask for more examples than its data has.
            plans[scale] = Plan({**user, "scale": scale})
    names = [name for name in asked.exhibits if name in RECORDED or asked.runs[name]]
    rows = [("exhibit", list(SCALES), "")]
    for name in names:
        costs = [_cost(plans[scale], name) if scale in plans else "-" for scale in SCALES]
        rows.append((name, costs, EXHIBITS[name].title))
    column = max(18, *map(len, names))
    lines = [
        f"{name:<{column}}{''.join(f'{cost:>9}' for cost in costs)}  {title}"
        for name, costs, title in rows
    ]
    lines += ["", "Estimated time on one CPU core. Exhibits that share runs pay once."]
    if any(run.warning_on_cpu for plan in plans.values() for run in plan.runs["table_6_1"]):
        lines.append(f"The CNNs take so long because {SLOW_BFLOAT16}")
    if len(plans) < len(SCALES):
        lines.append("A dash marks a scale that cannot take your settings.")
    return "\n".join(lines)


def _cost(plan: Plan, exhibit: str) -> str:
    return duration(sum({run.key: seconds_on_this_cpu(run) for run in plan.runs[exhibit]}.values()))
