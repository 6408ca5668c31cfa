"""The reviewer's page."""

import base64
import gzip
import io
import json
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
import pandas as pd
import pyarrow as pa
from PIL import Image
from pyarrow.csv import write_csv

from overparam.drawing.caveats import caveats
from overparam.drawing.tables import Table, plain
from overparam.review import key_results, wording
from overparam.review.agreement import Agreement
from overparam.review.claims import REPRODUCED, VERDICTS
from overparam.store.atomic import write_text
from overparam.store.machine import duration

SIGNS = dict(zip(VERDICTS, "✓✗?–", strict=True)) | {"comparison": "≈"}
PAPERS = {  # Each paper's address, by the first word of its chapters' headings.
    "Chapter": "https://escholarship.org/uc/item/9fs4r6kz",
    "Volterra": "https://scholar.google.com/scholar?q=%22High+Dimensional+First+Order+Mini-Batch"
    "+Algorithms+on+Quadratic+Problems%22",
}
KINDS = {  # The rows that one click lists, beside those of each verdict.
    "flipped": "reproduced, but not under another choice",
    "post hoc": "with a choice made post hoc",
    wording.UNMET: "with a condition that is not known to be met",
    "reduced size": "at a reduced size",
    "stand-in data": "on stand-in data",
    "comparison": "comparisons, not counted",
}
MOST_COLOURS_OF_A_PLOT = 2**14
LONG_PROVENANCE = ["settings", "choices", "versions", "hardware", "description", "stand_in_note"]


class Section(NamedTuple):
    """One exhibit: its rows, its table if it is one, its parquet's path, and its command.

    `shown` picks the rows in its figure or table, if those are not all.
    """

    name: str
    title: str
    chapter: str
    frame: pd.DataFrame
    table: Table | None
    parquet: str
    command: str
    shown: Callable[[pd.DataFrame], pd.Series] | None = None


def write_page(
    claims: pd.DataFrame,
    sections: Sequence[Section],
    figures: Path,
    headlines: Mapping[str, str],
    agreement: Agreement | None = None,
    *,
    recorded: bool = False,
) -> None:
    """Writes index.html into `figures`, which holds the sections' pictures.

    `headlines` say what the runs found for each key result. Only the `recorded` page has them.
    """
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    rows = [claim | {"tags": _tags(claim)} for claim in claims.to_dict("records")]
    papers, users = wording.of_papers(claims), wording.of_user(claims)
    chapters: dict[str, list[dict[str, Any]]] = {}
    users_sections, others = [], []
    for section in sorted(sections, key=lambda section: section.chapter):
        shown = _shown(section, figures)
        shown["claims"] = [claim for claim in rows if claim["exhibit"] == section.name]
        if section.chapter.startswith(tuple(PAPERS)):
            shown["claims"] = [claim for claim in shown["claims"] if not claim["by_user"]]
            chapters.setdefault(section.chapter, []).append(shown)
        elif section.name == "robustness":
            others.append(shown)
        else:
            users_sections.append(shown)
    on_ours = {section["name"] for chapter in chapters.values() for section in chapter}
    html = environment.get_template("page.html").render(
        folder=figures.name,
        recorded=recorded,
        headlines=headlines,
        key_results=(key := key_results.judged(claims)),
        summary=key_results.in_plain_words(key),
        chapters=chapters,
        others=others,
        users_sections=users_sections,
        users_claims=[claim for claim in rows if claim["by_user"] and claim["exhibit"] in on_ours],
        users_tally=wording.tally(users) if len(users) else "",
        counts={verdict: (papers["verdict"] == verdict).sum() for verdict in VERDICTS},
        kinds=[(tag, sum(tag in c["tags"] for c in rows), text) for tag, text in KINDS.items()],
        controls=wording.controls(papers),
        claims_csv=_csv(claims),
        agreement=agreement,
        papers=PAPERS,
        signs=SIGNS,
        wording=wording,
        plain=plain,
    )
    write_text(figures / "index.html", html)


def _tags(claim: Mapping[Any, Any]) -> list[str]:
    """The buttons that list a row. They count the papers' claims alone."""
    if claim["by_user"]:
        return []
    if not claim["counted"]:
        return ["comparison"]
    tags = [claim["verdict"], *wording.warnings(claim)]
    if claim["verdict"] == REPRODUCED and claim["choices_flipping"]:
        tags.append("flipped")
    return tags


def _shown(section: Section, figures: Path) -> dict[str, Any]:
    frame, found = section.frame, section._asdict()
    if section.table:
        found |= {"note": section.table.note, "download": f"{section.name}.tex"}
    else:
        with Image.open(figures / f"{section.name}.png") as picture:
            found |= {"note": picture.info["Description"], "download": f"{section.name}.pdf"}
            found["picture"] = _packed(picture.convert("RGB"))
    found["more"] = None
    if (path := figures / f"{section.name}.more.png").exists():
        with Image.open(path) as picture:
            found["more"] = _packed(picture.convert("RGB")), picture.info["Description"]
    runs = frame.drop_duplicates("run_key")
    shown = frame[section.shown(frame)] if section.shown else frame
    chosen = shown["choices"].unique()
    choices = (tuple(choice) for text in chosen for choice in json.loads(text))
    return found | {
        "caveats": caveats(shown),
        "choices": list(dict.fromkeys(choices)),
        "costs": [_cost(part) for (_, on), part in runs.groupby(["scale", "hardware"]) if on],
        "csv": _csv(frame.drop(columns=LONG_PROVENANCE, errors="ignore")),
    }


def _packed(picture: Image.Image) -> str:
    """A PNG in base64. A palette makes a plot far smaller. Images keep every colour."""
    if picture.getcolors(MOST_COLOURS_OF_A_PLOT):
        picture = picture.quantize(256, Image.Quantize.FASTOCTREE)
    picture.save(file := io.BytesIO(), "png")
    return base64.b64encode(file.getvalue()).decode()


def _csv(frame: pd.DataFrame) -> str:
    """The rows as CSV with 8 digits, gzipped and in base64. An array is one cell."""
    columns = {}
    for name, column in frame.items():
        if column.dtype.kind == "f":
            column = column.map({v: float(f"{v:.8g}") for v in column.dropna().unique()})
        elif column.dtype.kind == "O":
            column = column.astype(object).map(_csv_cell, na_action="ignore")
        columns[_csv_cell(str(name))] = column
    table = pa.Table.from_pandas(pd.DataFrame(columns), preserve_index=False)
    write_csv(table, file := io.BytesIO())
    return base64.b64encode(gzip.compress(file.getvalue(), 6, mtime=0)).decode()


def _csv_cell(value: Any) -> Any:
    """Text that a spreadsheet would take for a formula gets the apostrophe that keeps it text."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        value = " ".join(f"{number:.6g}" for number in value.astype(float))
    elif isinstance(value, np.ndarray | dict):
        value = json.dumps(value, default=_listed, ensure_ascii=False)
    if not isinstance(value, str) or not value.lstrip().startswith(("=", "+", "-", "@")):
        return value
    is_numbers = all(re.fullmatch(r"[+-]?[\d.]+(e[+-]?\d+)?|-?inf|nan", n) for n in value.split())
    return value if is_numbers else f"'{value}"


def _listed(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _cost(runs: pd.DataFrame) -> str:
    first = runs.iloc[0]
    wall, cpu = (duration(runs[column].sum()) for column in ("wall_seconds", "cpu_seconds"))
    count = "1 run" if len(runs) == 1 else f"{len(runs)} runs"
    return (
        f"{wall} ({cpu} of CPU time) for {count} at scale {first['scale']}, on {first['hardware']}"
    )
