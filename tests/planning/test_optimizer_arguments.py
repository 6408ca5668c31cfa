"""A near miss of an optimiser's argument is refused before anything is trained."""

import sys

import pytest
import torch

from overparam import lab
from overparam.adam.misspelt import check_arguments
from overparam.errors import UserError
from overparam.planning.plan import Plan
from overparam.planning.refusals import refuse_misspelt_arguments
from project import Project

SOURCE = """
import torch

class Lenient(torch.optim.SGD):
    def __init__(self, params, lr, eps=0, beta1=0, **others):
        super().__init__(params, lr, momentum=others.get("momentum", 0))
        self.warmup, self.others = others.get("warmup"), others

    def step(self):
        return self.others.get("beta2")
"""
exec(SOURCE, NAMES := {})


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("momentun", "momentum"),
        ("lrr", "lr"),
        ("LR", "lr"),
        ("esp", "eps"),
        ("warm_up", "warmup"),
        ("wieght_decay", "weight_decay"),
    ],
)
def test_a_near_miss_is_found(typed, meant):
    with pytest.raises(ValueError, match=rf"Mine has no argument {typed}\. Did you mean {meant}\?"):
        check_arguments(NAMES["Lenient"], ["lr", typed], "Mine")


def test_a_study_that_trains_with_a_near_miss_is_stopped():
    with pytest.raises(ValueError, match=r"has no argument momentun\. Did you mean momentum"):
        lab.train_cubic_cnn(NAMES["Lenient"], lr=0.1, arguments={"momentun": 0.9}, iterations=1)


def test_a_name_that_the_class_reads_passes_and_one_that_resembles_none_is_a_warning(capsys):
    check_arguments(NAMES["Lenient"], ["momentum", "warmup", "beta2", "rho"], "Mine")
    check_arguments(torch.optim.AdamW, ["lr", "betas", "eps", "weight_decay"], "AdamW")
    assert capsys.readouterr().err == "Warning: Mine names no argument rho, and may ignore it.\n"


@pytest.mark.parametrize("block", ["cubic_cnn", "image_classifiers"])
def test_either_block_is_checked(block):
    mine = {"class": "torch.optim.SGD", "momentun": 0.9}
    with pytest.raises(UserError, match=rf"{block}\.optimizers\.mine: .* Did you mean momentum\?"):
        refuse_misspelt_arguments(Plan({block: {"optimizers": {"mine": mine}}}, []))


def test_an_argument_that_kwargs_would_swallow_gets_a_warning_before_the_build(capsys):
    mine = {"class": "torch.optim.SGD", "colour": 3}
    refuse_misspelt_arguments(Plan({"cubic_cnn": {"optimizers": {"mine": mine}}}, []))
    assert "SGD names no argument colour, and may ignore it" in capsys.readouterr().err


def test_a_swept_argument_is_checked():
    user = {
        "cubic_cnn": {"optimizers": {"mine": {"class": "torch.optim.SGD"}}},
        "sweep": {"exhibit": "table_6_2", "over": {"cubic_cnn.optimizers.mine.momentun": [0, 0.5]}},
    }
    with pytest.raises(UserError, match="no argument momentun"):
        refuse_misspelt_arguments(Plan(user, []))


def test_a_build_stops_before_any_run(project):
    (project.path / "lenient.py").write_text(SOURCE)
    (project.path / "broken.py").write_text("1 / 0")  # That is for its own job to report.
    optimizers = {
        "first": {"class": "broken.Optimizer"},
        "mine": {"class": "lenient.Lenient", "lr": 0.1, "momentun": 0.9},
    }
    output = project.snakemake("table_6_2", fails=True, cubic_cnn={"optimizers": optimizers})
    assert output.endswith("lenient.Lenient has no argument momentun. Did you mean momentum?\n")
    assert not project.runs()


def test_with_no_optimiser_added_torch_is_not_imported(tmp_path):
    code = (
        "import sys; from overparam.planning.refusals import *;"
        "refuse_misspelt_arguments(Plan({})); print('torch' in sys.modules)"
    )
    assert Project(tmp_path).run([sys.executable, "-c", code]) == "False\n"
