import sys
from importlib.util import find_spec
from pathlib import Path

sys.path.insert(0, str(Path(str(workflow.current_basedir), "../../scripts").resolve()))
if not find_spec("overparam"):
    sys.exit("overparam: this workflow needs its package. config/README.md says how to install it.")

try:
    from overparam.engine.build import Build
    from overparam.engine.console import Console
    from overparam.environment import draw_to_files
except ModuleNotFoundError as error:
    sys.exit(
        f"overparam: this Snakemake lacks the package {error.name}. Even to list or lint the rules, "
        "and with --sdm conda, it needs ours beside it: run `pip install .` in the clone. Or run "
        "`make figures`, and then use .venv/bin/snakemake."
    )

draw_to_files()
build = Build(config, workflow)
console = Console(build)
RESULTS, FIGURES = build.plan.results, build.plan.figures


def current(parquet):
    """The parquet of the exhibit of that name. Its content, not its time, decides on a redraw."""
    return build.sources(lambda steps: steps.draw(Path(parquet).stem))


def reported(path, *details, **labels):
    """Marks a file for --report, which would stop at one that is not made yet."""
    is_lacking = build.snakemake.reports and not Path(path).exists()
    return path if is_lacking else report(path, *details, **labels)


def drawing(exhibit):
    shown, *others = build.drawings(exhibit)
    labels = {"exhibit": build.plan.title(exhibit)}
    return [reported(shown, "../report/exhibit.rst", "Exhibits", labels=labels), *others]


def logged(name):
    return f"results/.state/logs/{RESULTS.name}/{name}.log"
