"""A mistake in a settings file is named with its file and line, however the file is read."""

import json
import sys

import pytest
from snakemake.common.configfile import load_configfile

from overparam.errors import UserError
from overparam.settings.files import check_command_line, read_settings, refuse_dropped_settings
from project import BIN, Project

REPEATED = "style:\n  svg: true\n\nscale: quick\nstyle:\n  width: 4\n"
TABBED = "# Mine\nstyle:\n\twidth: 4\n"
WAYS = {
    "overparam": [BIN / "overparam", "-n"],
    "list": [BIN / "overparam", "--list"],
    "snakemake": [BIN / "snakemake", "-n"],
    "train": [sys.executable, "-m", "overparam", "train", "alexnet", "sgd"],
}


def saved(folder, content):
    (path := folder / "mine.yaml").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    return path


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (REPEATED, "line 5: style is already set in line 1"),
        ("\ufeff" + REPEATED.replace("\n", "\r\n"), "line 5: style is already set in line 1"),
        ("a:\n  b:\n    lr: 1\n    'lr': 2\n", "line 4: a.b.lr is already set in line 3"),
        ("a: [{lr: 1, lr: 2}]", "line 1: a.lr is already set in line 1"),
        (
            "a: &a {lr: 1}\nb:\n  <<: *a\n  lr: 2\n  lr: 3\n",
            "line 5: b.lr is already set in line 4",
        ),
        ('{\n\t"scale": "quick",\n\t"scale": "paper"\n}', "line 3: scale is already set in line 2"),
        (TABBED, "line 3: YAML allows no tab here"),
        ("a: 1\nb: [1, 2\nc: 3\n", "line 3: this is not valid YAML: .* sequence in line 2"),
        ("a: 1\nb: c: d\n", "line 2: this is not valid YAML"),
        ("a: 1\nb: *nowhere\n", "line 2: .*undefined alias"),
        ("a: 1\n---\nb: 2\n", "line 2: .*another document"),
        ("a: 1\nb: \x0c\n", "line 2: .* is not allowed"),
        ("a: 1\n# Größe\n".encode("latin-1"), "line 2: this is not UTF-8"),
    ],
    ids=range(13),
)
def test_a_mistake_is_named_with_its_line(tmp_path, content, message):
    with pytest.raises(UserError, match=rf"mine\.yaml, {message}"):
        read_settings(saved(tmp_path, content))


@pytest.mark.parametrize(
    "content",
    [
        "a: &a {lr: 1, eps: 2}\nb: {<<: *a, lr: 3}\nc: *a\n",
        "a: &a {lr: 1}\nb: &b {<<: *a, lr: 2}\nc:\n  lr: 3\n  <<: [*a, *b]\n",
        "a: &a {lr: 1}\nb: &b {eps: 2}\nc:\n  <<: *a\n  <<: *b\n",
        "a: [{lr: 1}, {lr: 2}]\nlr: 3\n",
        json.dumps({"a": {"lr": 0.5}, "b": "x\ty"}, indent="\t"),
    ],
    ids=range(5),
)
def test_anchors_merge_keys_and_json_mean_what_they_do_to_snakemake(tmp_path, content):
    assert read_settings(path := saved(tmp_path, content)) == load_configfile(path)


def test_a_key_repeated_inside_a_value_of_config_is_refused():
    check_command_line(["--config", "style={width: 4}", "style={width: 5}", "data_dir=[a"])
    with pytest.raises(UserError, match=r"--config sets style\.width twice"):
        check_command_line(["--config", "style={width: 4, width: 5}"])


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    return Project.clone(tmp_path_factory.mktemp("settings"))


@pytest.mark.parametrize(
    ("way", "content", "line"),
    [(way, *case) for way in WAYS for case in ((REPEATED, 5), (TABBED, 3))],
)
def test_each_command_names_the_file_and_the_line(clone, way, content, line):
    output = clone.run([*WAYS[way], "--configfile", saved(clone.path, content)], fails=True)
    assert f"mine.yaml, line {line}: " in output.splitlines()[-1]
    assert "Traceback" not in output


def test_a_merged_block_reaches_the_workflow(clone):
    text = """
cubic_cnn:
  optimizers:
    slow: &slow {class: torch.optim.SGD, lr: 0.1}
    fast: {<<: *slow, lr: 0.25}
"""
    command = [BIN / "snakemake", "table_6_2", "-np", "--configfile", saved(clone.path, text)]
    assert '"fast": {"class": "torch.optim.SGD", "lr": 0.25}' in clone.run(command)


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ("--config scale=paper -n --config variant=a", "once: --config scale=paper variant=a"),
        ("-C style={width:4} --config=style={svg:true}", "--config is given more than once"),
        ("--configfile a.yaml --configfiles b.yaml", "once: --configfile a.yaml b.yaml"),
        ("--profile mine --config variant=a", "in the profile.*--config scale=paper variant=a"),
    ],
)
def test_settings_that_snakemake_would_drop_are_refused(own_folder, arguments, told):
    (own_folder / "mine").mkdir()
    (own_folder / "mine/config.yaml").write_text("config: [scale=paper]")
    refuse_dropped_settings(["--profile", "mine", "--config", "scale=quick", "--configfile", "a"])
    with pytest.raises(UserError, match=told):
        refuse_dropped_settings(arguments.split())
