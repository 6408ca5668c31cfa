"""Refuses a misspelt argument of an optimiser in the settings, before anything is trained."""

import sys
from contextlib import redirect_stdout

from overparam.adam.misspelt import near_misses
from overparam.errors import UserError
from overparam.planning.plan import Plan
from overparam.studies.chapter_6.plugins import load_class

BLOCKS = ("cubic_cnn", "image_classifiers")


def refuse_misspelt_arguments(plan: Plan) -> None:
    """Checks each optimiser that the settings or their sweep add. Only those cost an import."""
    points = [plan.settings]
    if any("optimizers" in key.split(".") for key in plan.settings.sweep.over):
        points += [part.plan.settings for part in plan.parts("sweep")]
    added = {
        (f"{block}.optimizers.{name}", entry["class"], tuple(sorted(entry.keys() - {"class"})))
        for settings in points
        for block in BLOCKS
        for name, entry in getattr(settings, block).optimizers.items()
    }
    for setting, name, arguments in sorted(added):
        try:
            with redirect_stdout(sys.stderr):  # Snakemake's own output may be a graph.
                kind = load_class(name)
        except (UserError, ImportError, SystemExit):  # Its job reports that, and the others go on.
            continue
        for typed, meant in near_misses(kind, arguments):
            raise UserError(f"{setting}: {name} has no argument {typed}. Did you mean {meant}?")
