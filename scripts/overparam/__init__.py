"""Rebuilds and judges the exhibits of Zou (2022) and of Cheng, Lee and Paquette."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

__version__ = "1.0.0"
__all__ = ["load", "run"]


def load(exhibit: str, scale: str | None = None, provenance: bool = False) -> "pd.DataFrame":
    """The rows of an exhibit, such as "fig_4_1", or the verdicts, which are "claims".

    By default they are the project's recorded ones. With a `scale` they are those of your own
    build, in results/<scale>/ of the current folder. A variant's is named as in "quick-mine".

    The columns that say where and how a run was made are left out, unless `provenance` is true.
    """
    from overparam.reporting.loading import rows_of  # It imports pandas, which is slow.

    return rows_of(exhibit, scale, provenance=provenance)


def run(
    experiment: str,
    /,
    *,
    scale: str = "paper",
    data_dir: str = "data",
    device: str = "auto",
    **arguments: Any,
) -> "pd.DataFrame":
    """Computes one run of an experiment, such as "cubic_cnn", in this process. Nothing is stored.

    The result has the run's rows, and a column for each argument. Arguments that are not given come
    from the planned run at `scale` that best matches the given ones, and all are printed. A wrong
    name or value raises a `ValueError`. `overparam run` lists the experiments, and
    `overparam run EXPERIMENT --help` their arguments.
    """
    from overparam.jobs.by_hand import rows_of_run  # It imports torch, which is slow.

    return rows_of_run(experiment, arguments, scale=scale, data_dir=str(data_dir), device=device)
