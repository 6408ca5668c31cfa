"""The verdicts as one page of Markdown, to paste into a review."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import jinja2
import pandas as pd

from overparam import __version__
from overparam.drawing.text import markdown_text
from overparam.review import key_results, wording
from overparam.review.agreement import Agreement, versions_of


def review(
    claims: pd.DataFrame,
    origin: str,
    agreement: Agreement | None = None,
    runs: pd.DataFrame | None = None,
    checksums: Mapping[str, str] | None = None,
) -> str:
    """The papers' claims, the user's, and the `runs`. `origin` says which results these are."""
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, trim_blocks=True)
    environment.filters["text"] = markdown_text
    papers, results = wording.of_papers(claims), key_results.judged(claims)
    return environment.get_template("review.md.jinja").render(
        papers=papers,
        marks=Counter(mark for _, claim in papers.iterrows() for mark in wording.warnings(claim)),
        key_results=results,
        in_plain_words=key_results.in_plain_words(results),
        users=claims[claims["by_user"]].to_dict("records"),
        users_tally=wording.tally(wording.of_user(claims)),
        origin=origin,
        agreement=agreement,
        runs=runs,
        checksums=checksums,
        version=__version__,
        versions_of=versions_of,
        wording=wording,
    )
