"""The modules that a build's jobs will import, for the warm process to import once."""

from collections.abc import Sequence
from typing import Any

from overparam.pipeline.catalog import EXHIBITS, SURVEYS
from overparam.pipeline.plan import Plan

READING = ("overparam.pipeline.gather", "overparam.pipeline.drawing", "pyarrow.pandas_compat")
FIGURES = ("matplotlib.style", "matplotlib.backends.backend_pdf", "matplotlib.backends.backend_agg")


def stages(plan: Plan, jobs: Sequence[Any]) -> list[list[str]]:
    """Lists of modules, in the order in which Snakemake's `jobs` need them."""
    names = filter(None, (job.wildcards_dict.get("job") for job in jobs))
    experiments = sorted({plan.job(name).runs[0].experiment.function for name in names})
    rules = {job.rule.name for job in jobs}
    drawn = [own for name, own in (EXHIBITS | SURVEYS).items() if name in rules]
    references = [
        [*experiments, *["overparam.pipeline.execute"] * bool(experiments), *READING],
        ["torch._dynamo"] * ("train_cnn" in rules),  # torch.optim imports it when first used.
        [own.summary for own in drawn if own.summary],
        [name for own in drawn for name in (own.draw, *FIGURES * (not own.is_table))],
        ["overparam.pipeline.judging", "overparam.review.page"] * ("claims" in rules),
    ]
    ours = ("overparam.", "torch.", "matplotlib.", "pyarrow.")  # A job imports a user's by itself.
    return [[r.partition(":")[0] for r in stage if r.startswith(ours)] for stage in references]
