"""Tables as Markdown and as LaTeX."""

import re
from collections.abc import Sequence
from typing import NamedTuple

TEX_ESCAPES = {c: f"\\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


class Math(NamedTuple):
    """A formula, for LaTeX and as plain text."""

    tex: str
    text: str


Cell = str | Math


class Table(NamedTuple):
    """A table whose first `labels` columns are set left, and the others right."""

    caption: str
    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    note: str
    labels: int = 1


def plain(cell: Cell) -> str:
    """A cell as text."""
    return cell.text if isinstance(cell, Math) else cell


def markdown(table: Table) -> str:
    """A pipe table between its caption and its note."""
    rule = [":--" if i < table.labels else "--:" for i in range(len(table.header))]
    header, *rows = ([markdown_text(plain(c)) for c in row] for row in (table.header, *table.rows))
    body = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return f"**{markdown_text(table.caption)}**\n\n{body}\n\n{markdown_text(table.note)}\n"


def latex(table: Table) -> str:
    """A `table` environment that needs only the booktabs package."""
    header, *rows = (" & ".join(map(_tex, row)) + r" \\" for row in (table.header, *table.rows))
    lines = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table}",
        r"\centering\footnotesize\setlength{\tabcolsep}{2.5pt}",
        rf"\caption{{{_tex(table.caption)}}}\smallskip",
        rf"\begin{{tabular}}{{{('l' * table.labels).ljust(len(table.header), 'r')}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}\par\smallskip",
        rf"\parbox{{\linewidth}}{{\scriptsize {_tex(table.note)}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def markdown_text(text: str) -> str:
    """`text`, which Markdown then shows as it is."""
    return re.sub(r"([\\`*|<>\[\]$]|(?<!\w)_|_(?!\w))", r"\\\1", text)


def _tex(cell: Cell) -> str:
    if isinstance(cell, Math):
        return f"${cell.tex}$"
    return "".join(TEX_ESCAPES.get(character, character) for character in cell)
