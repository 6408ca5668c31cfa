# Rebuilds and judges the exhibits. `snakemake --cores 2` makes them all; see README.md.

import sys
from pathlib import Path

sys.path.insert(0, str(Path(workflow.basedir, "scripts")))

from overparam.pipeline.build import start
from overparam.pipeline.ending import Ending

build = start(config, main_process=workflow.is_main_process)
RESULTS, FIGURES = build.plan.results, build.plan.figures


report: "workflow/report/workflow.rst"


include: "workflow/rules/data.smk"
include: "workflow/rules/runs.smk"
include: "workflow/rules/exhibits.smk"
include: "workflow/rules/chapter_3.smk"
include: "workflow/rules/chapter_4.smk"
include: "workflow/rules/chapter_5.smk"
include: "workflow/rules/chapter_6.smk"
include: "workflow/rules/volterra.smk"
include: "workflow/rules/theory.smk"
include: "workflow/rules/review.smk"
include: "workflow/rules/upkeep.smk"


rule all:
    """Every exhibit, the verdicts and the reviewer's page."""
    default_target: True
    input:
        [build.exhibit(name) for name in build.plan.reviewed],
        rules.claims.output,
        rules.page.output,


ending = Ending(build, workflow)


onsuccess:
    ending.succeeded()


onerror:
    ending.failed()
