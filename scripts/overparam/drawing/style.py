"""The width, the font size and the place of the notes, by value or by a venue's name."""

from typing import NamedTuple

from tueplots import figsizes, fontsizes

from overparam.settings.general import Style

VENUES = {  # A column's width, unless the name ends in _full.
    "aaai": (figsizes.aaai2024_half, fontsizes.aaai2024),
    "aaai_full": (figsizes.aaai2024_full, fontsizes.aaai2024),
    "aistats": (figsizes.aistats2025_half, fontsizes.aistats2025),
    "aistats_full": (figsizes.aistats2025_full, fontsizes.aistats2025),
    "cvpr": (figsizes.cvpr2024_half, fontsizes.cvpr2024),
    "cvpr_full": (figsizes.cvpr2024_full, fontsizes.cvpr2024),
    "iclr": (figsizes.iclr2024, fontsizes.iclr2024),
    "icml": (figsizes.icml2024_half, fontsizes.icml2024),
    "icml_full": (figsizes.icml2024_full, fontsizes.icml2024),
    "jmlr": (figsizes.jmlr2001, fontsizes.jmlr2001),
    "neurips": (figsizes.neurips2024, fontsizes.neurips2024),
    "tmlr": (figsizes.tmlr2023, fontsizes.tmlr2023),
}


class Look(NamedTuple):
    """Inches, points, and whether the notes are in the picture."""

    width: float = 7.0
    font_size: float = 8.0
    notes_in_figure: bool = True


def look(style: Style) -> Look:
    """What the settings ask for. A width or a font size overrides the venue's."""
    width, font_size, _ = Look()
    if style.venue:
        sizes, fonts = VENUES[style.venue]
        width, font_size = sizes()["figure.figsize"][0], fonts()["font.size"]
    return Look(style.width or width, style.font_size or font_size, style.notes == "figure")
