"""The list of studies: their settings and their exhibits. `ledger` has their claims.

`user_studies` adds a user's exhibits to `EXHIBITS` when their settings are read.
"""

from overparam.studies.chapter_2 import exhibits as chapter_2
from overparam.studies.chapter_3 import exhibits as chapter_3
from overparam.studies.chapter_4 import exhibits as chapter_4
from overparam.studies.chapter_5 import exhibits as chapter_5
from overparam.studies.chapter_6.cifar10 import exhibits as cifar10
from overparam.studies.chapter_6.patches import exhibits as patches
from overparam.studies.custom import exhibits as custom
from overparam.studies.exhibit import ExhibitEntry
from overparam.studies.volterra import exhibits as volterra


class Settings(  # Fields come in the reverse order of these.
    custom.Settings,
    volterra.Settings,
    patches.Settings,
    cifar10.Settings,
    chapter_5.Settings,
    chapter_4.Settings,
    chapter_3.Settings,
    chapter_2.Settings,
):
    """Every setting."""


STUDIES = (chapter_2, chapter_3, chapter_4, chapter_5, cifar10, patches, volterra, custom)
EXHIBITS = {
    exhibit.name: exhibit
    for exhibit in sorted(
        (exhibit.within(study.__package__) for study in STUDIES for exhibit in study.EXHIBITS),
        key=lambda exhibit: exhibit.name.startswith(("theory", "custom")),  # The papers' go first.
    )
}
RECORDED = [name for name in EXHIBITS if name != "custom"]
STANDARD = [name for name in EXHIBITS if EXHIBITS[name].by_default]
SWEEPS = {  # These targets repeat exhibits under several settings.
    sweep.name: sweep
    for sweep in (
        ExhibitEntry("sweep", "A sweep", list, (), draw="overparam.drawing.sweep:sweep"),
        ExhibitEntry(
            "robustness",
            "Robustness: each claim's statistic under each choice",
            list,
            (),
            draw="overparam.review.curve:specification_curve",
        ),
    )
}


def chapter(exhibit: str) -> str:
    """The study that an exhibit belongs to, as a heading."""
    for study in STUDIES:
        if exhibit in [each.name for each in study.EXHIBITS]:
            return study.__name__.split(".")[2].replace("_", " ").title()
    return "Your study" if exhibit in EXHIBITS else ""
