"""Rebuilds and judges the exhibits of Zou (2022) and of Cheng, Lee and Paquette."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

__version__ = "1.0.0"
__all__ = ["load"]


def load(exhibit: str, scale: str = "recorded", provenance: bool = False) -> "pd.DataFrame":
    """The rows of an exhibit, such as "fig_4_1", or the verdicts, which are "claims".

    By default they are the project's recorded ones. Another `scale` reads your own, from
    results/<scale>/ in the current folder; a variant's is named as in "quick-mine". A build at
    the scale `recorded` is read by its folder, "results/recorded".

    The columns that say where and how a run was made are left out, unless `provenance` is true.
    """
    from overparam.reporting.loading import rows_of  # It imports pandas, which is slow.

    return rows_of(exhibit, scale, provenance=provenance)
