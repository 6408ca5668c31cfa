"""Optimisers with the habits of real packages, each beside plain gradient descent."""

import json

import pytest
import torch

from overparam.adam.adapter import Adapted
from overparam.errors import UserError
from overparam.planning.plan import Plan
from overparam.settings.merge import merge
from overparam.store import tracker as tracking
from overparam.store.frames import write_frame
from project import TINY, made

SOURCE = """
import numpy, torch

class Descent(torch.optim.Optimizer):
    def __init__(self, params, lr, **others):
        super().__init__(params, {"lr": lr})
        self.weights = [W for W in self.param_groups[0]["params"] if W.requires_grad]

    def step(self, closure=None):
        for W in self.weights:
            W -= self.param_groups[0]["lr"] * W.grad

class JudgedAtZero(Descent):
    training = False

    def train(self):
        self.training = True
        for W, kept in zip(self.weights, getattr(self, "kept", [])):
            W.data.copy_(kept)

    def eval(self):
        self.training, self.kept = False, [W.detach().clone() for W in self.weights]
        for W in self.weights:
            W.data.zero_()

    def step(self):
        assert self.training
        super().step()

class NeedsItsClosure(Descent):
    def step(self, closure=None):
        self.zero_grad()
        closure()
        super().step()

class WithLambda(Descent):
    def __init__(self, params, lr):
        super().__init__(params, lr)
        self.param_groups[0]["shape"] = lambda G: G

    def step(self):
        for W in self.weights:
            W.grad = self.param_groups[0]["shape"](W.grad)
        super().step()

class LambdaInItsState(Descent):
    def step(self):
        self.state[self.weights[0]]["shape"] = lambda G: G
        super().step()

class CountsInItsState(Descent):
    def count(self):
        state = self.state[self.weights[0]]
        state["t"] = state.get("t", 0) + 1
        return state["t"]

    def step(self):
        self.weights[0].grad *= min(1, self.count() / 20)
        super().step()

class CountsInAnAttribute(CountsInItsState):
    t = 0

    def count(self):
        self.t += 1
        return self.t

class DrawsWithNumpy(CountsInItsState):
    def count(self):
        return 20 * numpy.random.rand()

class RemembersTheStart(Descent):
    def __init__(self, params, lr):
        super().__init__(params, lr)
        self.start = self.weights[0].detach().clone()

    def step(self):
        self.weights[0].grad += (self.weights[0] - self.start) / 10
        super().step()

class TripsOverBiases(Descent):
    def step(self):
        for W in self.weights:
            W.grad.mT
        super().step()

class Hessian(Descent):
    def step(self):
        torch.autograd.grad(self.weights[0].grad.sum(), self.weights)

class Broken(Descent):
    def step(self):
        return 1 / 0
"""
ALEXNET = {"models": ["alexnet"]}


@pytest.fixture(autouse=True)
def _users_file(own_folder):
    (own_folder / "habits.py").write_text(SOURCE)


def on_patches(**optimizers):
    return merge(TINY, {"cubic_cnn": {"seeds": [0], "optimizers": optimizers}})


def on_images(**optimizers):
    return merge(TINY, {"image_classifiers": ALEXNET | {"optimizers": optimizers}})


def habit(name, lr=1, **arguments):
    return {"class": f"habits.{name}", "lr": lr, **arguments}


def resumed(exhibit, settings, step, monkeypatch):
    """An exhibit's rows, after the added optimiser's run was interrupted at a checkpoint."""
    update = tracking.Tracker.update

    def interrupted(self, done, total, state, **_):
        update(self, done, total, state, save=True)
        if done == step and "mine" in self.label:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(tracking.Tracker, "update", interrupted)
        made(exhibit, settings)
    return made(exhibit, settings)


@pytest.mark.parametrize("name", ["Descent", "NeedsItsClosure", "WithLambda", "LambdaInItsState"])
def test_each_habit_gives_gds_numbers_and_survives_a_checkpoint(name, monkeypatch):
    rows = resumed("fig_6_2", on_patches(mine=habit(name)), 7, monkeypatch)
    losses = rows.pivot_table("loss", "iteration", "optimizer")
    assert losses["mine"].tolist() == pytest.approx(losses["gd"].tolist(), rel=1e-3)


@pytest.mark.parametrize(
    ("exhibit", "name", "starts_again"),
    [
        ("table_6_2", "CountsInItsState", False),
        ("table_6_2", "CountsInAnAttribute", True),
        ("table_6_2", "DrawsWithNumpy", True),
        ("table_6_2", "RemembersTheStart", True),
        ("table_6_1", "CountsInItsState", False),
    ],
)
def test_a_resumed_run_equals_an_unbroken_one(exhibit, name, starts_again, monkeypatch, capfd):
    on, step, loss = (on_patches, 7, "loss") if "2" in exhibit else (on_images, 1, "train_loss")
    settings = on(mine=habit(name, 0.1))
    rows = resumed(exhibit, settings, step, monkeypatch)
    told = capfd.readouterr().err
    assert ("resuming" in told, "starting again" in told) == (True, starts_again)
    Plan(settings).runs[exhibit][-1].path.unlink()
    assert made(exhibit, settings)[loss].equals(rows[loss])


def test_the_weights_that_eval_puts_in_are_the_ones_judged():
    mine = made("table_6_2", on_patches(mine=habit("JudgedAtZero"))).iloc[-1]
    assert (mine["train_error"], mine["test_error"]) == (1, 1)  # Zero weights tie every example.
    rows = made("fig_6_1", on_images(mine=habit("JudgedAtZero", 0.01)))
    assert (rows.groupby("optimizer")["energy"].sum() == 0).to_dict() == {
        "adam": False,
        "mine": True,
        "sgd": False,
    }


def test_a_closure_at_unchanged_weights_costs_no_second_pass():
    class Twice(torch.optim.SGD):
        def step(self, closure=None):
            for _ in range(2):
                self.zero_grad()
                closure()
                super().step()

    W, calls = torch.tensor([1.0], requires_grad=True), []

    def closure():
        calls.append(W.item())
        W.grad = 2 * W.detach()
        return W.detach().square().sum()

    Adapted(Twice, {"lr": 0.1}, [W], penalty=1).step(closure, closure())
    assert calls == pytest.approx([1, 0.7])
    assert W.item() == pytest.approx(0.49)


def test_parameters_that_its_step_trips_over_go_to_adam():
    rows = made("table_6_1", on_images(mine=habit("TripsOverBiases", 0.01)))
    assert 0 < rows["share_left_to_adam"].iloc[-1] < 0.001
    assert rows["lr"].tolist() == [0.01, 0.001, 0.01]


def test_one_that_differentiates_the_gradient_is_refused_by_name():
    with pytest.raises(UserError, match=r"mine: Hessian differentiates the gradient"):
        made("table_6_2", on_patches(mine=habit("Hessian")))


def test_a_failure_names_the_optimiser_and_its_line_and_the_others_finish():
    settings = on_patches(first=habit("Broken"), second=habit("Descent"))
    line = SOURCE.splitlines().index("        return 1 / 0") + 1
    with pytest.raises(UserError, match=rf"first: Broken .*habits.py, line {line}: ZeroDivision"):
        made("table_6_2", settings)
    lacking = [run for run in Plan(settings).runs["table_6_2"] if not run.path.exists()]
    assert [run.settings["optimizer"] for run in lacking] == ["first"]


def test_arguments_stay_apart_from_each_other_and_from_our_columns(own_folder):
    first = habit("Descent", eps=[1, 2], dimension=7, untrained=1)
    rows = made("table_6_2", on_patches(first=first, second=habit("Descent", eps=0.5)))
    write_frame(rows, own_folder / "rows.parquet")
    assert rows["optimizer"].tolist() == ["adam", "gd", "first", "second"]
    assert rows["eps"].tolist()[2:] == ["[1, 2]", "0.5"]
    assert rows["dimension"].tolist() == [40] * 4
    assert json.loads(rows["arguments"][2])["dimension"] == 7


def test_the_batch_size_is_a_setting_that_the_paper_states():
    small = made("table_6_2", merge(TINY, {"cubic_cnn": {"batch_size": 5}}))
    assert set(small["batch_size"]) == {5}
    assert "batch_size 5 (paper: none)" in small["changed"][0]
    assert (small["loss"] != made("table_6_2", TINY)["loss"]).all()
