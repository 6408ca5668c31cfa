"""What a real experiment needs: data, a device, a checkpoint, pairing and the papers' networks."""

from pathlib import Path

import pandas as pd
import pytest
import torch
from scipy import stats

from overparam import lab
from overparam.deep_relu.descent import in_chunks, loss_and_gradients
from overparam.errors import UserError
from overparam.jobs.compute import execute
from overparam.lab.state import resuming

ON_IMAGES = """
def train(*, data, device):
    return {"x": len(data.train_images.to(device)), "shape": str(tuple(data.test_images.shape))}
"""


def test_data_comes_with_its_provenance(study):
    study.write(ON_IMAGES, "data='mnist_5k'", "claim(where={'data': 'mnist_5k'})")
    [row] = study.rows().to_dict("records")
    assert (row["x"], row["shape"], row["device"]) == (4000, "(1000, 1, 28, 28)", "cpu")
    assert (row["data"], len(row["data_checksum"])) == ("MNIST (5,000-digit sample)", 16)
    assert study.verdicts()["c"]["value"] == 4000


def test_a_runs_function_can_be_tried_without_a_build(study):
    data = lab.load_data("mnist_5k")
    code = "def train(*, data):\n    return {'x': sum(part.sum() for part in data)}"
    built = study.write(code, "data='mnist_5k'").rows()["x"]
    assert built.tolist() == [sum(part.sum() for part in data).item()]
    with pytest.raises(ValueError, match="one of mnist, cifar10"):
        lab.load_data("cifar")


def test_cifar10_is_the_real_one_at_every_scale(study, real_data):
    [row] = (
        study.write(ON_IMAGES, "data='cifar10'").rows(data_dir=str(real_data)).to_dict("records")
    )
    assert (row["x"], row["data"], row["stand_in"]) == (50_000, "CIFAR-10", False)


def test_data_that_is_missing_or_unknown_is_named(study):
    [job] = study.write(ON_IMAGES, "data='cifar10'").plan().job_of("").values()
    assert job.downloads == ["cifar10"]
    with pytest.raises(UserError, match="CIFAR-10 is missing from data"):
        study.rows()
    with pytest.raises(UserError, match=r"line \d+: data must be one of mnist, cifar10"):
        study.write(ON_IMAGES, "data='cifar'").plan()


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_a_study_that_asks_for_a_gpu_does_not_run_without_one(study):
    runs = study.write("def train(*, seed, device):\n    return {'x': 1}").plan().runs["t"]
    with pytest.raises(UserError, match="A GPU was asked for"):
        execute(runs, data_dir=Path(), device="cuda")


def test_a_device_that_the_grid_gives_is_an_ordinary_argument(study):
    study.write("def train(*, device):\n    return {'x': device}", "device='phone'")
    assert study.rows()["x"].tolist() == ["phone"]


LOOP = """
import collections, contextlib, copy, random
class Count:
    n = 0
def train(*, seed):
    for _ in lab.resumable(range(2)):
        pass
    scale = float(open("scale").read())
    network = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.Dropout(), torch.nn.Linear(4, 1))
    optimizer = torch.optim.Adam(network.parameters(), 0.1)
    schedule = torch.optim.lr_scheduler.StepLR(optimizer, 2)
    average, optimizer.t = copy.deepcopy(network[0]), 0
    rng, rows, steps = np.random.default_rng(), [], 0
    kept = {"sum": np.zeros(1), "seen": collections.defaultdict(list), "none": np.zeros(0)}
    for epoch in lab.resumable(range(6), network, optimizer, schedule, rng, rows, kept):
        os.write(2, b"epoch %d\\n" % epoch)
        if epoch == 4:
            with contextlib.suppress(FileExistsError):
                os.mkdir(f"../{Path.cwd().stem}.killed")  # It outlasts the run's folder.
                os.kill(os.getpid(), 9)
        noise = random.random() + np.random.rand() + rng.random() + np.random.default_rng().random()
        loss = network(scale * torch.randn(5, 3)).sub(noise).square().mean()
        if epoch % 3 == 0:  # So a checkpoint falls between two steps that add up their gradients.
            optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        kept["sum"] += noise
        kept["seen"][epoch].append(np.float32(noise))
        rows.append({"x": loss.item(), "sum": kept["sum"][0] + len(kept["seen"]), "steps": steps})
    return [row | {"more": average.bias.sum().item() + Count.n + optimizer.t} for row in rows]
"""
AVERAGING = "average.bias.data.mul_(0.9).add_(network[0].bias.data)"


UNSAVED = {  # What a resumed run would get wrong: the edit that adds it, and the message.
    "a counter": ("schedule.step()", "schedule.step(); steps += 1", "changes steps"),
    "an average": ("schedule.step()", f"schedule.step(); {AVERAGING}", "changes average"),
    "a class": ("schedule.step()", "schedule.step(); Count.n += 1", "changes mine.Count"),
    "a rate": ("schedule.step()", "schedule.step(); network[1].p /= 2", "all of the Sequential"),
    "a hook": ("schedule.step()", "schedule.step(); network[0].bias.register_hook(abs)", "the Seq"),
    "an attribute": ("schedule.step()", "schedule.step(); optimizer.t += 1", "all of the Adam"),
    "an alias": (
        "    rng, rows,",
        "    group = optimizer.param_groups[0]\n    rng, rows,",
        "group",
    ),
    "a new name": ("schedule.step()", "schedule.step(); a = a if epoch else 0", "lacks a variable"),
    "a schedule": ("optimizer, schedule, rng", "optimizer, rng", "changes schedule"),
    "an index": (
        "epoch in lab.resumable(range(6), network, optimizer, schedule, rng, rows, kept)",
        "epoch, _ in enumerate(lab.resumable(range(6), network, optimizer, schedule, rng, rows))",
        "straight after",
    ),
}


@pytest.mark.parametrize("change", ["nothing", "the data", *UNSAVED])
def test_a_killed_run_ends_as_an_unbroken_one(study, change, monkeypatch, capfd):
    torch.optim.SGD([torch.ones(1)])  # Imports much of torch here, and not in each killed run.
    monkeypatch.setattr(resuming, "LEAST_SECONDS", 0)
    monkeypatch.setattr(resuming, "WORK_PER_SAVE", 0)
    old, new, message = UNSAVED.get(change, ("", "", "no checkpoint"))
    study.write(LOOP).edit(old, new)
    Path("scale").write_text("1")
    with pytest.raises(UserError, match="SIGKILL"):
        study.rows()
    told = capfd.readouterr().err
    Path("scale").write_text("2" if "data" in change else "1")
    if "data" in change:  # That is another run, which is killed in its turn.
        with pytest.raises(UserError, match="SIGKILL"):
            study.rows()
        assert capfd.readouterr().err.count("epoch ") == 5
    resumed = study.rows()[["x", "sum", "steps", "more"]]
    told += (again := capfd.readouterr().err)
    assert (message in told, "epoch 0" in again) == (change in UNSAVED,) * 2
    study.edit("epoch == 4", "epoch == 99")
    pd.testing.assert_frame_equal(study.rows()[list(resumed)], resumed, check_exact=True)


def test_outside_a_build_resumable_is_a_plain_loop():
    assert list(lab.resumable("ab", [])) == ["a", "b"]
    with pytest.raises(TypeError, match="keep it in a dict"):
        lab.resumable("ab", 0.5)


def test_the_paired_difference_is_the_paired_t_tests():
    first, second = [5.0, 7.5, 9.0], [4.0, 7.0, 7.5]
    ends = pd.DataFrame({"arm": [1.0] * 3 + [None] * 3, "seed": [0, 1, 2, 2, 1, 0]})
    ends = ends.assign(x=first + second[::-1], run_key=list("fbcdea"))
    rows = pd.concat([ends.assign(x=0.0), ends])
    found = lab.paired_difference(rows, "x", arm=(1, None))
    assert found == pytest.approx((1, *stats.ttest_rel(first, second).confidence_interval()))
    turned, reduced = rows.reset_index(drop=True)[::-1], ends.drop(columns="run_key")
    for same in (turned, reduced):
        assert lab.paired_difference(same, "x", arm=(1, None)) == pytest.approx(found)
    with pytest.raises(ValueError, match="has a run at seed 0"):
        lab.paired_difference(ends[1:], "x", arm=(1, None))
    with pytest.raises(ValueError, match="several runs at one seed"):
        lab.paired_difference(ends.assign(seed=0), "x", arm=(1, None))


@pytest.mark.parametrize("name", ["alexnet", "vgg16", "resnet18"])
def test_a_cnn_classifies_cifar10s_images(name):
    assert lab.cnn(name)(torch.zeros(2, 3, 32, 32)).shape == (2, 10)


def test_the_relu_network_has_chapter_4s_loss_and_gradients():
    torch.manual_seed(0)
    network, X, y = lab.relu_network(5, width=8, depth=3), torch.randn(7, 5), torch.randn(7).sign()
    (loss := torch.nn.functional.softplus(-y * network(X)).mean()).backward()
    ours, gradients = loss_and_gradients(
        [W.detach() for W in network.parameters()], in_chunks(X, y)
    )
    assert loss.item() == pytest.approx(ours)
    torch.testing.assert_close([W.grad for W in network.parameters()], gradients)
