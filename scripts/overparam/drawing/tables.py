"""Tables as Markdown and as LaTeX."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from overparam.drawing.style import Look

TEX_ESCAPES = {c: f"\\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "\n": " ",
}
LETTER_EMS = 0.47  # The mean width of a letter in a cell.
LEAST_GAP = 2.5  # Points on each side of a cell.


class Math(NamedTuple):
    """A formula, for LaTeX and as plain text."""

    tex: str
    text: str


class Stack(NamedTuple):
    """A cell of several lines."""

    lines: Sequence[str | Math]


Cell = str | Math | Stack


class Table(NamedTuple):
    """A table whose first `labels` columns are set left, and the others right.

    `narrow` is the same table in fewer columns, for where this one would not fit.
    """

    caption: str
    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    note: str
    labels: int = 1
    narrow: "Table | None" = None


def plain(cell: Cell) -> str:
    """A cell as text."""
    return " ".join(_lines(cell))


def markdown(table: Table) -> str:
    """A pipe table between its caption and its note."""
    rule = [":--" if i < table.labels else "--:" for i in range(len(table.header))]
    header, *rows = ([markdown_text(plain(c)) for c in row] for row in (table.header, *table.rows))
    body = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return f"**{markdown_text(table.caption)}**\n\n{body}\n\n{markdown_text(table.note)}\n"


def latex(table: Table, name: str, look: Look) -> str:
    """A `table` environment that needs only booktabs. With graphicx it can never be too wide."""
    below = look.notes_in_figure
    lines = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table}\centering",
        caption(table.caption, "" if below else table.note, f"tab:{name}") + r"\smallskip",
        rf"\sbox0{{{tabular(table, look)}}}%",
        r"\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\box0}}\fi\fi",
        r"\usebox0\par\smallskip",
        *[rf"\parbox{{\linewidth}}{{\scriptsize\raggedright {tex(table.note)}}}"] * below,
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def tabular(table: Table, look: Look) -> str:
    """The bare `tabular`, in the font size, and in its narrow form if the wide would not fit."""
    room = min(72 * look.width, 345)  # No wider than the text of LaTeX's article class.
    if table.narrow and _gap(table, room, look) < LEAST_GAP:
        table = table.narrow
    gap = min(max(_gap(table, room, look) / 2, LEAST_GAP), 6)  # Half, as it is an estimate.
    sides = ("l" * table.labels).ljust(len(table.header), "r")
    header, *rows = (
        " & ".join(map(_cell, row, sides)) + r" \\" for row in (table.header, *table.rows)
    )
    lines = [
        rf"{{\fontsize{{{look.font_size:g}}}{{{1.15 * look.font_size:g}}}\selectfont"
        rf"\setlength{{\tabcolsep}}{{{gap:.1f}pt}}%",
        rf"\begin{{tabular}}{{@{{}}{sides}@{{}}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}}%",
    ]
    return "\n".join(lines) + "\n"


def caption(title: str, note: str, label: str) -> str:
    """A float's caption and label. With a note it is long, so it is set small."""
    text = rf"\footnotesize {tex(title)}. {tex(note)}" if note else tex(title)
    return rf"\caption{{{text}}}\label{{{label}}}" + "\n"


def markdown_text(text: str) -> str:
    """`text`, which Markdown then shows as it is."""
    return re.sub(r"([\\`*|<>\[\]$]|(?<!\w)_|_(?!\w))", r"\\\1", text)


def tex(cell: str | Math) -> str:
    """Text that LaTeX then shows as it is, or a formula."""
    if isinstance(cell, Math):
        return f"${cell.tex}$"
    return "".join(TEX_ESCAPES.get(character, character) for character in cell)


def _gap(table: Table, room: float, look: Look) -> float:
    """The points that are left for each side of a cell."""
    columns = zip(table.header, *table.rows, strict=True)
    letters = sum(max(len(line) for cell in column for line in _lines(cell)) for column in columns)
    return (room - letters * LETTER_EMS * look.font_size) / (2 * len(table.header))


def _cell(cell: Cell, side: str) -> str:
    if not isinstance(cell, Stack):
        return f"{{{tex(cell)}}}" if plain(cell).startswith(("[", "*")) else tex(cell)
    lines = r"\\{}".join(map(tex, cell.lines))
    return rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}{lines}\end{{tabular}}"


def _lines(cell: Cell) -> list[str]:
    parts = cell.lines if isinstance(cell, Stack) else [cell]
    return [part.text if isinstance(part, Math) else part for part in parts]
