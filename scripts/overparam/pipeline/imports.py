"""The modules that a build's jobs will import, for the warm process to import once."""

from collections.abc import Sequence

from overparam.pipeline.catalog import EXHIBITS, SURVEYS
from overparam.pipeline.internals import PlannedJob
from overparam.pipeline.plan import Plan

READING = ("overparam.pipeline.gather", "overparam.pipeline.drawing", "pyarrow.pandas_compat")
FIGURES = ("matplotlib.style", "matplotlib.backends.backend_pdf", "matplotlib.backends.backend_agg")
JUDGING = ("overparam.pipeline.judging", "overparam.review.page")


def stages(plan: Plan, jobs: Sequence[PlannedJob]) -> list[list[str]]:
    """Lists of modules, in the order in which Snakemake's `jobs` need them."""
    experiments = {plan.job(job.name).runs[0].experiment.function for job in jobs if job.name}
    rules = {job.rule for job in jobs}
    drawn = [exhibit for name, exhibit in (EXHIBITS | SURVEYS).items() if name in rules]
    computing = [*_ours(sorted(experiments)), "overparam.pipeline.execute"] if experiments else []
    figures = () if all(exhibit.is_table for exhibit in drawn) else FIGURES
    return [
        [*computing, *READING],
        ["torch._dynamo"] if "train_cnn" in rules else [],  # torch.optim imports it when used.
        _ours([exhibit.summary for exhibit in drawn]),
        [*_ours([exhibit.draw for exhibit in drawn]), *figures],
        list(JUDGING) if "claims" in rules else [],
    ]


def _ours(references: Sequence[object]) -> list[str]:
    """The modules of this package among "module:function" names. A job imports a user's itself."""
    modules = (str(reference).partition(":")[0] for reference in references)
    return [module for module in modules if module.startswith("overparam.")]
