"""The rules say what their jobs run, and say what to install where they cannot be read."""

import re
import sys

from overparam.planning.catalog import EXHIBITS, SURVEYS
from project import ROOT
from tools.samples import tiny_runs

RULES = "\n\n".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk")).split("\n\n")
BARE = "import sys, snakemake.cli; sys.modules['pydantic'] = None; snakemake.cli.main()"


def named(pattern):
    found = (re.search(pattern, rule, re.DOTALL) for rule in RULES)
    return {each[1]: f"overparam.{each[2]}" for each in found if each}


def test_each_experiments_rule_names_the_function_that_trains():
    functions = {name: runs[0].experiment.function for name, runs in tiny_runs().items()}
    assert named(r'job=r"(\w+)-.*train="(.*?)"') == functions


def test_each_exhibits_rule_names_its_parquet_and_the_function_that_draws_it():
    ours = {name: each.draw for name, each in (EXHIBITS | SURVEYS).items() if not each.study}
    assert named(r'rule draw as (\w+) with.*/\1\.parquet".*plot="(.*?)"') == ours


def test_a_bare_snakemake_is_told_what_to_install(project):
    output = project.run([sys.executable, "-c", BARE, "--list-rules"], fails=True)
    assert "lacks the package pydantic" in output and "pip install ." in output
    assert "Traceback" not in output
