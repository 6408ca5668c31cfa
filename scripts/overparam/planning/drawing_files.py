"""What drawing an exhibit involves: its files, its code and its look. Imports no slow library."""

from collections.abc import Iterable

from overparam.drawing.style import Look, look
from overparam.settings.general import General, Style
from overparam.store.runs import Run
from overparam.studies.exhibit import ExhibitEntry

TABLE_ENDINGS = ("md", "tex", "tabular.tex", "numbers.tex")
MORE_ENDING = "more.png"
TABLES_BESIDE_FIGURES = {"sweep": "overparam.drawing.sweep:sweep_table"}


def table_function(exhibit: ExhibitEntry) -> str | None:
    """The "module:function" of the exhibit's table, if it has one."""
    return exhibit.draw if exhibit.is_table else TABLES_BESIDE_FIGURES.get(exhibit.name)


def file_endings(exhibit: ExhibitEntry, style: Style) -> list[str]:
    """The first is that of the file that a screen shows."""
    endings = []
    if not exhibit.is_table:
        endings += ["png", "pdf"]
        if style.svg:
            endings.append("svg")
        if style.notes == "caption":
            endings.append("caption.tex")
    if exhibit.more:
        endings.append(MORE_ENDING)
    if table_function(exhibit):
        endings += TABLE_ENDINGS
    return endings


def writing_code(exhibit: ExhibitEntry) -> list[str]:
    """The code, besides the exhibit's own `draw`, that its files depend on."""
    code = ["overparam.drawing.style"]
    if not exhibit.is_table:
        code.append("overparam.drawing.export:write_figure")
    if table_function(exhibit):
        code.append("overparam.drawing.export:write_table")
    if exhibit.more:
        code.append(exhibit.more)
    if exhibit.name in TABLES_BESIDE_FIGURES:
        code.append(TABLES_BESIDE_FIGURES[exhibit.name])
    return code


def look_of(settings: General, runs: Iterable[Run]) -> Look:
    """The look of the exhibit that shows `runs`.

    The user's optimisers are numbered through all blocks of the settings. Only those that the
    exhibit shows are in its look, so that adding one redraws no other exhibit.
    """
    names = dict.fromkeys(
        name
        for _, block in settings
        if isinstance(optimizers := getattr(block, "optimizers", None), dict)
        for name in optimizers
    )
    shown = {str(run.settings.get("optimizer")) for run in runs}
    return look(settings.style, {name: i for i, name in enumerate(names) if name in shown})
