"""A claim's row in words, for the terminal, the page, the review and LaTeX."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from overparam import __version__
from overparam.drawing.tables import markdown_text, tex
from overparam.review.claims import INCONCLUSIVE, NOT_REPRODUCED, NOT_TESTED, REPRODUCED, VERDICTS

Row = Mapping[Any, Any] | pd.Series
RULE = (
    "A claim is reproduced when its whole 95% interval meets its criterion and its control, a "
    "deliberately wrong version, does not pass. It is not reproduced when none of the interval "
    "meets it. Where a result hides constants, a miss refutes it only beyond a second threshold, "
    '"refuted above"; a smaller miss is inconclusive, since our sizes cannot tell it from them.'
)


def of_papers(claims: pd.DataFrame) -> pd.DataFrame:
    """The rows that test the papers."""
    return claims[claims["counted"] & ~claims["by_user"]]


def of_user(claims: pd.DataFrame) -> pd.DataFrame:
    """The rows that test a user's claims."""
    return claims[claims["counted"] & claims["by_user"]]


def tally(claims: pd.DataFrame) -> str:
    """The count of each verdict among the rows."""
    return ", ".join(f"{(claims['verdict'] == verdict).sum()} {verdict}" for verdict in VERDICTS)


def ours(claim: Row, prefix: str = "") -> str:
    """A value with its interval."""
    numbers = [claim[prefix + name] for name in ("value", "low", "high")]
    value, low, high = (f"{number + 0:.3g}" for number in numbers)
    if math.isnan(numbers[0]):
        return "-"
    return value if math.isnan(numbers[1]) or low == high else f"{value} ({low} to {high})"


def holds(claim: Row) -> str:
    """How the verdict fares under other choices, or "" if none was tried."""
    if claim["choices_tried"] < 2 or claim["verdict"] == NOT_TESTED:
        return ""
    return f"holds under {claim['choices_holding']} of {claim['choices_tried']} choices"


def robustness(claim: Row) -> str:
    """`holds`, with the choices that change the verdict."""
    flips = f" ({claim['choices_flipping']})" if claim["choices_flipping"] else ""
    return holds(claim) and f"{holds(claim)}{flips}"


def differs(claim: Row) -> bool:
    """Whether a tested claim has another verdict than the recorded one."""
    verdicts = claim["verdict"], claim["recorded_verdict"]
    return verdicts[1] in VERDICTS and NOT_TESTED not in verdicts and len(set(verdicts)) > 1


def agreement(claim: Row) -> str:
    """This run's verdict and statistic against the recorded ones."""
    if pd.isna(claim["agrees"]):
        return "nothing to compare"
    verdicts = "the verdicts differ" if differs(claim) else "the verdicts agree"
    return f"{verdicts}, and the statistics {'agree' if claim['agrees'] else 'differ'}"


def facts(claim: Row, *, recorded: bool = False) -> dict[str, str]:
    """Everything about one claim, under its headings."""
    paper: str = "no number" if pd.isna(claim["paper_value"]) else f"{claim['paper_value']:g}"
    found = {"Statistic": claim["statistic"], "Criterion": claim["criterion"], "Paper": paper}
    if claim["recorded_verdict"] in VERDICTS:
        found["Recorded"] = (
            f"{ours(claim, 'recorded_')} at scale {claim['recorded_scale']}: "
            f"{claim['recorded_verdict']}"
        )
    if not recorded:
        found["This run"] = f"{ours(claim)} at scale {claim['scale']}: {claim['verdict']}"
        found["Agreement"] = agreement(claim)
    outcome = claim["control_verdict"]
    found |= {
        "Why": claim["reason"],
        "Post hoc": claim["post_hoc"],
        "Also": claim["detail"],
        "Control": claim["control"] + (f" ({outcome})" if outcome in VERDICTS else ""),
        "Choices": robustness(claim) and f"{robustness(claim)}; {claim['choices_size']}",
        "Reduced": claim["reduced"],
        "Remark": claim["remark"],
    }
    return {heading: text for heading, text in found.items() if text}


def review(claims: pd.DataFrame, origin: str) -> str:
    """One page of Markdown, to paste into a review."""
    pages = []
    if len(papers := of_papers(claims)) or not claims["by_user"].any():
        pages.append(_review_of_papers(papers, origin))
    if len(users := claims[claims["by_user"]]):
        lines = [f"# Your claims\n\n{origin}: {tally(of_user(claims))}.\n"]
        lines += [f"{_item(claim)} Verdict: {claim['verdict']}." for _, claim in users.iterrows()]
        pages.append("\n".join(lines) + "\n")
    return "\n".join(pages)


def _review_of_papers(claims: pd.DataFrame, origin: str) -> str:
    rows = [claim for _, claim in claims.iterrows()]
    good = claims[claims["verdict"] == REPRODUCED]
    tried = good[good["choices_tried"] > 1]
    steady = (tried["choices_holding"] == tried["choices_tried"]).sum()
    others = f" Of the {len(tried)} that were tried under other choices, {steady} hold under all."
    lines = [
        "# Do the papers' claims hold?\n",
        f"From overparam {__version__}, which independently rebuilds Zou's dissertation (2022) "
        "and the Volterra paper of Cheng, Lee and Paquette.\n",
        f"{origin}: {tally(claims)}. {((claims['reduced'] != '') & claims['value'].notna()).sum()} "
        f"verdicts rest on reduced sizes. {good['control_verdict'].notna().sum()} of the "
        f"{len(good)} reproduced claims have a control.{others if len(tried) else ''}\n",
        RULE,
    ]
    sections = {
        "Not reproduced": [_item(c) for c in rows if c["verdict"] == NOT_REPRODUCED],
        "Inconclusive": [_item(c) for c in rows if c["verdict"] == INCONCLUSIVE],
        "Different from the recorded verdict": [
            f"- `{c['claim']}`: {c['verdict']} here; "
            f"{c['recorded_verdict']} at scale {c['recorded_scale']}."
            for c in rows
            if differs(c)
        ],
        "Reproduced, but not under every choice": [
            f"- `{c['claim']}` {markdown_text(robustness(c))}."
            for _, c in tried[tried["choices_holding"] < tried["choices_tried"]].iterrows()
        ],
        "Not tested": [
            f"- {markdown_text(str(reason))} "
            f"({len(same)}: `{'`, `'.join(same['exhibit'].unique())}`)"
            for reason, same in claims[claims["verdict"] == NOT_TESTED].groupby("reason")
        ],
    }
    for heading, items in sections.items():
        lines += [f"\n## {heading}\n", *items] if items else []
    return "\n".join(lines) + "\n"


def macros(claims: pd.DataFrame) -> str:
    """LaTeX commands such as \\claimvalue{6.2-tests-adam}. An unknown id is an error."""
    names = ("value", "low", "high", "interval", "verdict", "holds")
    lines = [
        r"\providecommand\claimfield[2]{\ifcsname claim/#1/#2\endcsname"
        r"\csname claim/#1/#2\endcsname\else\errmessage{There is no claim #2}\fi}",
        *(rf"\providecommand\claim{name}[1]{{\claimfield{{{name}}}{{#1}}}}" for name in names),
    ]
    for _, claim in claims.iterrows():
        value, low, high = (_number(claim[name]) for name in names[:3])
        texts = value, low, high, f"{low} to {high}", claim["verdict"], tex(holds(claim))
        lines += [
            rf"\expandafter\def\csname claim/{name}/{claim['claim']}\endcsname{{{text}}}"
            for name, text in zip(names, texts, strict=True)
        ]
    return "\n".join(lines) + "\n"


def _item(claim: Row) -> str:
    choices = f" It {robustness(claim)}." if holds(claim) else ""
    statistic = f" ({claim['statistic']})" if claim["statistic"] else ""
    measured = f"Measured{statistic}: {ours(claim)}; needed: {claim['criterion']}."
    told = f'Claim: "{claim["says"]}" {measured} {claim["reason"]}{choices}'
    return f"- `{claim['claim']}`. {markdown_text(told)}"


def _number(value: float) -> str:
    if not math.isfinite(value):
        return "--"
    digits, _, power = f"{value + 0:.3g}".partition("e")
    scale = rf"\times10^{{{int(power)}}}" if power else ""
    return rf"\ensuremath{{{digits}{scale}}}"
