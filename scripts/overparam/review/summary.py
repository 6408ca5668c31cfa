"""The verdicts as one page of Markdown, to paste into a review."""

from collections.abc import Mapping

import pandas as pd

from overparam import __version__
from overparam.drawing.text import markdown_text
from overparam.review import key_results, wording
from overparam.review.agreement import Agreement, versions_of
from overparam.review.claims import INCONCLUSIVE, NOT_REPRODUCED, NOT_TESTED, REPRODUCED


def review(claims: pd.DataFrame, origin: str, agreement: Agreement | None = None) -> str:
    """The papers' claims, then the user's. `origin` says which results these are."""
    lines = []
    if len(papers := wording.of_papers(claims)) or not claims["by_user"].any():
        lines += _overview(papers, origin, agreement, _key_results(claims))
        for heading, items in _sections(papers, agreement).items():
            if items:
                lines += [f"\n## {heading}\n", *items]
        lines.append("")
    if len(users := claims[claims["by_user"]]):
        lines.append(f"# Your claims\n\n{origin}: {wording.tally(wording.of_user(claims))}.\n")
        lines += [f"{_item(c)} Verdict: {wording.label(c)}." for _, c in users.iterrows()]
        lines.append("")
    return "\n".join(lines)


def provenance(runs: pd.DataFrame, checksums: Mapping[str, str]) -> str:
    """The section that says what computed these `runs`, and has the SHA-256 of each output."""
    facts = {"Dates": "computed_on", "Commits": "package_commit", "Hardware": "hardware"}
    lines = ["\n## How these results were made\n"]
    for heading, column in facts.items():
        values = runs[column].fillna("").replace("", "not recorded").unique()
        lines.append(f"- {heading}: {markdown_text('; '.join(sorted(values)))}")
    lines += [f"- Versions: {markdown_text(versions_of(runs))}", "\nThe outputs' SHA-256:\n", "```"]
    return "\n".join([*lines, *(f"{sum}  {name}" for name, sum in checksums.items()), "```\n"])


def _overview(
    claims: pd.DataFrame, origin: str, agreement: Agreement | None, key: list[str]
) -> list[str]:
    marks = [warning for _, claim in claims.iterrows() for warning in wording.warnings(claim)]
    sentences = [
        f"{origin}: {wording.tally(claims)}.",
        f"{marks.count('reduced size')} verdicts rest on reduced sizes, "
        f"{marks.count('stand-in data')} on stand-in data, and {marks.count('post hoc')} on a "
        "choice that was made after a result had been seen.",
        wording.controls(claims),
    ]
    tried = claims[(claims["verdict"] == REPRODUCED) & (claims["choices_tried"] > 1)]
    if len(tried):
        steady = (tried["choices_flipping"] == "").sum()
        sentences.append(
            f"Of the {len(tried)} that were tried under other choices, {steady} hold under all."
        )
    return [
        "# Do the papers' claims hold?\n",
        *(
            [f"**{agreement.conclusion}** {markdown_text(agreement.details)}\n"]
            if agreement
            else []
        ),
        f"From overparam {__version__}, which independently rebuilds Zou's dissertation (2022) "
        "and the Volterra paper of Cheng, Lee and Paquette.\n",
        *key,
        " ".join(sentences) + "\n",
        wording.RULE,
    ]


def _key_results(claims: pd.DataFrame) -> list[str]:
    if not (results := key_results.judged(claims)):
        return []
    lines = ["## Key results\n", f"{key_results.in_plain_words(results)}\n"]
    for result in results:
        lines.append(f"- **{result.outcome}.** {result.says} ({result.place}).")
        for claim in result.claims.values():
            told = claim["reason"] if claim["verdict"] == NOT_TESTED else wording.measured(claim)
            lines.append(f"  - `{claim['claim']}`, {wording.marked(claim)}: {markdown_text(told)}")
    return [*lines, "\n## All claims\n"]


def _sections(claims: pd.DataFrame, agreement: Agreement | None) -> dict[str, list[str]]:
    rows = [claim for _, claim in claims.iterrows()]
    good = claims[claims["verdict"] == REPRODUCED]
    differences = agreement.differences if agreement else {}
    return {
        "Different from the record": [f"- `{name}`: {told}" for name, told in differences.items()],
        "Not reproduced": [_item(c) for c in rows if c["verdict"] == NOT_REPRODUCED],
        "Inconclusive": [_item(c) for c in rows if c["verdict"] == INCONCLUSIVE],
        "Reproduced, but not under every choice": [
            f"- `{c['claim']}` {markdown_text(wording.robustness(c))}."
            for _, c in good[good["choices_flipping"] != ""].iterrows()
        ],
        "Reproduced after a choice made post hoc": [
            f"- {_quoted(same['claim'])}: {markdown_text(str(told))}"
            for told, same in good[good["post_hoc"] != ""].groupby("post_hoc", sort=False)
        ],
        "Not tested": [
            f"- {markdown_text(str(reason))} ({len(same)}: {_quoted(same['exhibit'])})"
            for reason, same in claims[claims["verdict"] == NOT_TESTED].groupby("reason")
        ],
    }


def _item(claim: pd.Series) -> str:
    statistic = f" ({claim['statistic']})" if claim["statistic"] else ""
    sentences = [
        f'Claim: "{claim["says"]}"',
        f"Measured{statistic}: {wording.ours(claim)}; needed: {claim['criterion']}.",
        claim["reason"],
        claim["detail"],
    ]
    if wording.holds(claim):
        sentences.append(f"It {wording.robustness(claim)}.")
    if claim["post_hoc"]:
        sentences.append(f"Post hoc: {claim['post_hoc']}")
    return f"- `{claim['claim']}`. {markdown_text(' '.join(filter(None, sentences)))}"


def _quoted(names: pd.Series) -> str:
    return ", ".join(f"`{name}`" for name in names.unique())
