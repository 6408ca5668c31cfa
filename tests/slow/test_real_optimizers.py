"""Classes of two public packages in our training, against a plain autograd loop."""

import subprocess
import sys
from pkgutil import resolve_name

import pytest
import torch
import torch.nn.functional as F

from overparam.adam.architectures import alexnet
from overparam.adam.image_training import Classifier, augmented_batches
from overparam.adam.patches import draw_patches
from overparam.errors import UserError
from overparam.jobs.compute import load
from overparam.numerics.seeding import generator, seed_from
from overparam.planning.plan import Plan
from overparam.settings.merge import merge
from overparam.store.frames import read_frame
from project import TINY, made

pytestmark = pytest.mark.slow
PACKAGES = ["schedulefree==1.4.1", "pytorch_optimizer==4.1.1"]
CLASSES = {
    "schedulefree.AdamWScheduleFree": 0.01,
    "schedulefree.SGDScheduleFree": 1.0,
    "schedulefree.AdamWScheduleFreeClosure": 0.01,
    "pytorch_optimizer.ScheduleFreeAdamW": 0.01,
    "pytorch_optimizer.Lion": 0.003,
    "pytorch_optimizer.AdaBelief": 0.01,
    "pytorch_optimizer.Prodigy": 1.0,
    "pytorch_optimizer.Ranger": 0.01,
}


@pytest.fixture(scope="module", autouse=True)
def _packages(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("site-packages", numbered=False))
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder]
    subprocess.run([*install, *PACKAGES], check=True)
    sys.path.append(folder)
    yield
    sys.path.remove(folder)


def plain_loop(name, lr, parameters, losses):
    """One step on each loss, as the packages' own instructions have it."""
    optimizer = resolve_name(name)(parameters, lr=lr)
    getattr(optimizer, "train", list)()
    for loss in losses:

        def closure(loss=loss):
            optimizer.zero_grad()
            with torch.enable_grad():
                (value := loss()).backward()
            return value

        if name.endswith("Closure"):
            optimizer.step(closure)
        else:
            closure()
            optimizer.step()
    getattr(optimizer, "eval", list)()


@pytest.mark.parametrize(("name", "lr"), CLASSES.items())
def test_on_the_cubic_cnn(name, lr, own_folder):
    block = {"seeds": [0], "optimizers": {"mine": {"class": name, "lr": lr}}}
    settings = merge(TINY, {"cubic_cnn": block})
    ours = made("table_6_2", settings).iloc[-1]
    s = Plan(settings).runs["fig_6_2"][-1].settings
    data = draw_patches(s["examples"], **s["patches"], generator=generator("train patches", 0))
    m, d = s["width"], s["patches"]["dimension"]
    W = s["initial_deviation"] * torch.randn(2 * m, d, generator=generator("cubic_cnn", 0))
    patches = torch.stack([data.y[:, None] * torch.eye(d)[0], data.noise])

    def cross_entropy():
        outputs = (patches @ W.T).relu().pow(3).sum(0).view(-1, 2, m).sum(2)
        return F.cross_entropy(outputs, (data.y < 0).long())

    losses = [lambda: cross_entropy() + s["penalty"] / 2 * W.square().sum()] * s["iterations"]
    plain_loop(name, lr, [W.requires_grad_()], losses)
    assert ours["loss"] == pytest.approx(cross_entropy().item(), rel=0.01)
    assert ours["feature_learning"] == pytest.approx(W[:m, 0].max().item(), rel=0.01)


@pytest.mark.parametrize("name", ["schedulefree.SGDScheduleFree", "pytorch_optimizer.AdaBelief"])
def test_on_alexnet(name, own_folder):
    lr = CLASSES[name] / 100
    block = {"models": ["alexnet"], "drops": [], "optimizers": {"mine": {"class": name, "lr": lr}}}
    settings = merge(TINY, {"image_classifiers": block})
    made("table_6_1", settings)
    run = Plan(settings).runs["table_6_1"][-1]
    images, labels = (torch.tensor(array[:16]) for array in load(run.data, own_folder)[:2])
    torch.manual_seed(seed_from("weights", "alexnet", 0))
    network = Classifier(alexnet(), images, "float32")
    weights = list(network.parameters())
    start = weights[0].detach().flatten().clone()
    losses = [
        lambda x=x, y=y: (
            F.cross_entropy(network(x), y) + 5e-5 * sum(W.square().sum() for W in weights)
        )
        for epoch in range(2)
        for x, y in augmented_batches(
            images, labels, batch_size=8, padding=4, generator=generator("batches", 0, epoch)
        )
    ]
    plain_loop(name, lr, weights, losses)
    ours, plain = torch.tensor(read_frame(run.path)["filters"][0]), weights[0].detach().flatten()
    assert (ours - plain).norm() < 0.01 * (plain - start).norm()


@pytest.mark.parametrize("name", ["AdaHessian", "SophiaH"])
def test_those_that_need_the_gradients_graph_are_refused_by_name(name, own_folder):
    block = {"seeds": [0], "optimizers": {"mine": {"class": f"pytorch_optimizer.{name}"}}}
    with pytest.raises(UserError, match=f"{name} differentiates the gradient"):
        made("table_6_2", merge(TINY, {"cubic_cnn": block}))
