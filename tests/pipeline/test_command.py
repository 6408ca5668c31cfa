"""The `overparam` command, and the generated parts of the docs."""

import re

from docs.generate import generated
from overparam import __version__
from overparam.pipeline.catalog import STANDARD
from project import BIN, ROOT


def test_help_version_and_the_list_of_exhibits(project):
    assert "goes to Snakemake" in project.run([BIN / "overparam", "--help"])
    assert project.run([BIN / "overparam", "--version"]) == f"overparam {__version__}\n"
    listed = re.findall(
        r"^(\w+)(?: +\d+ (?:s|min|h)){3}", project.run([BIN / "overparam", "--list"]), re.MULTILINE
    )
    assert listed == STANDARD


def test_flags_reach_snakemake_and_files_land_in_the_current_folder(project, tmp_path):
    project.run([BIN / "overparam", "table_5_1", "-c1", "--config", "variant=mine"], cwd=tmp_path)
    assert "polylog" in (tmp_path / "figures/quick-mine/table_5_1.md").read_text()


def test_a_dotted_key_or_a_late_target_gets_a_message(project):
    for entry in ("cubic_cnn.width=4", "fig_6_2"):
        output = project.run([BIN / "overparam", "--config", "scale=quick", entry], fails=True)
        assert output.startswith(f"overparam: --config takes KEY=VALUE (got {entry!r})")


def test_generated_files_are_current():
    assert [str(path) for path, text in generated().items() if path.read_text() != text] == []


def test_links_in_the_docs_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for link in re.findall(r'(?:\]\(|src=")([^)"#:]+)[)"#]', page.read_text()):
            assert (page.parent / link).exists(), (page.name, link)
