"""How figures and claims name things."""

from typing import Any

MODELS = {"alexnet": "AlexNet", "vgg16": "VGG-16", "resnet18": "ResNet-18"}
OPTIMIZERS = {
    "adam": "Adam",
    "adamw": "AdamW",
    "sign": "Sign descent",
    "gd": "GD",
    "sgd": "SGD",
    "lion": "Lion",
    "muon": "Muon",
    "rmsprop": "RMSprop",
    "adafactor": "Adafactor",
    "momentum": "Momentum",
}


def optimizer_label(run: Any) -> str:
    """A row's optimiser. The user's is marked as theirs."""
    name = run["optimizer"]
    return f"{name} (yours)" if run.get("by_user") else OPTIMIZERS[name]
