"""Chapter 6's data, network and training, as `lab` offers them."""

import numpy as np
import pandas as pd
import pytest
import torch
import torch.nn.functional as F

import overparam
from overparam import lab
from overparam.adam.cubic_cnn import Objective
from overparam.adam.patches import Patches
from overparam.errors import UserError
from overparam.planning.plan import Plan
from overparam.settings.merge import merge
from project import TINY, made

DATA = {"examples": 20, "test_examples": 100, "dimension": 40, "sparsity": 5, "seed": 1}
SMALL = DATA | {"width": 4, "lr": 0.01, "iterations": 60}


def network(power, **options):
    return lab.patch_cnn(lambda z: z.relu() ** power, width=4, dimension=40, seed=1, **options)


@pytest.mark.parametrize("power", [1, 1.5, 2, 3, 4])
def test_the_gradient_by_hand_is_autograds_on_the_module(power):
    x, y, _, _ = (part.double() for part in lab.patch_data(**DATA))
    model, weights = (
        network(power, initial_deviation=0.7).double(),
        torch.linspace(0, 1, 20).double(),
    )
    (F.softplus(-y * model(x)) @ weights).backward()
    by_hand = Objective(Patches(y, x[:, 1]), 4, power).gradient(model.weights.detach(), weights)
    assert model.weights.grad.abs().max() > 0.01
    assert torch.allclose(by_hand, model.weights.grad, atol=1e-12)


def test_the_module_is_equation_6_2_1():
    x, model = lab.patch_data(**DATA)[0], lab.patch_cnn(width=4, dimension=40, initial_deviation=1)
    plus, minus = (
        sum(max(0, float(w @ patch)) ** 3 for w in filters for patch in x[0])
        for filters in model.weights.detach().split(4)
    )
    assert model(x)[0].item() == pytest.approx(plus - minus, rel=1e-5)


@pytest.mark.parametrize("power", [1, 3])
@pytest.mark.parametrize("optimizer", ["adam", torch.optim.Adam])
def test_a_users_own_loop_repeats_our_curve_errors_and_weights(optimizer, power):
    x, y, x_test, y_test = lab.patch_data(**DATA)
    model, losses = network(power), []
    adam = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=1e-5)
    for _ in range(60):
        adam.zero_grad()
        losses.append(loss := F.softplus(-y * model(x)).mean())
        loss.backward()
        adam.step()
    rows, end = lab.train_cubic_cnn(optimizer, power=power, return_model=True, **SMALL)
    assert rows["loss"][:60].tolist() == pytest.approx(torch.stack(losses).tolist(), rel=1e-3)
    assert end.iteration == 60
    assert torch.allclose(end.weights, model.weights, atol=1e-3)
    assert torch.allclose(end.margins(end.test), y_test * model(x_test), atol=1e-2)
    error = (y_test * model(x_test) <= 0).float().mean().item()
    assert [rows["test_error"][0], end.error(end.test)] == pytest.approx([error, error])


def test_the_setting_power_reaches_the_run_and_at_3_stays_out_of_the_key(own_folder):
    def planned(**changes):
        return Plan(merge(TINY, {"cubic_cnn": changes}), ["fig_6_2", "theory_overlap"]).runs

    assert not any("power" in run.settings for runs in planned(power=3).values() for run in runs)
    assert {run.settings["power"] for runs in planned(power=1).values() for run in runs} == {1}
    rows = made("fig_6_2", merge(TINY, {"cubic_cnn": {"power": 1, "seeds": [1]}}))
    relu = lab.train_cubic_cnn(power=1, **SMALL)
    assert rows.query("optimizer == 'adam'")["loss"].tolist() == relu["loss"].tolist()
    assert "power 1 (paper: 3)" in rows["changed"][0]
    with pytest.raises(UserError, match=r"cubic_cnn.power: must be greater than or equal to 1"):
        planned(power=0.5)
    with pytest.raises(ValueError, match="power must be 1 or more"):
        lab.train_cubic_cnn(power=0.5)


def test_training_stops_at_a_loss():
    whole = lab.train_cubic_cnn(**SMALL)
    rows = lab.train_cubic_cnn(target_loss=0.3, **SMALL)
    assert rows["iteration"].iloc[-1] == whole.query("loss <= 0.3")["iteration"].iloc[0] < 60
    assert rows["converged"].all()
    never = lab.train_cubic_cnn(target_loss=1e-9, **SMALL)
    assert (never["iteration"].iloc[-1], never["converged"].any()) == (60, False)


def test_training_stops_at_a_gradient_norm_where_our_exhibits_do():
    run = DATA | {"width": 4, "iterations": 400, "penalty": 1e-4, "tolerance": 0.01, "power": 2}
    end = lab.train_cubic_cnn(lr=0.01, **run).iloc[-1]
    ours = overparam.run(
        "converged_cnn", scale="quick", step_size=0.01, norm=2, noise_deviation=0.1, **run
    )
    assert 0 < end["iteration"] < 400
    assert end["converged"]
    assert end.to_dict() == ours[end.index].iloc[0].to_dict()


def test_measure_may_return_arrays_which_parquet_can_store(tmp_path):
    def measure(model):
        return {"feature": model.weights[:, 0], "corner": model.weights[:2, :2].numpy()}

    rows, end = lab.train_cubic_cnn(measure=measure, return_model=True, **SMALL)
    rows.to_parquet(tmp_path / "rows.parquet")
    last = pd.read_parquet(tmp_path / "rows.parquet").iloc[-1]
    assert last["feature"].tolist() == end.weights[:, 0].tolist()
    assert np.stack(last["corner"]).tolist() == end.weights[:2, :2].tolist()
    with pytest.raises(ValueError, match="measure's name must be a number or an array"):
        lab.train_cubic_cnn(measure=lambda model: {"name": "text"}, **SMALL)


def test_the_model_can_be_saved_whole_and_a_class_is_no_activation(tmp_path):
    torch.save(lab.patch_cnn(), tmp_path / "model.pt")
    loaded = torch.load(tmp_path / "model.pt", weights_only=False)
    assert torch.equal(loaded.weights, lab.patch_cnn().weights)
    with pytest.raises(ValueError, match="instance"):
        lab.patch_cnn(torch.nn.GELU)
