"""How figures and claims name things."""

DATASETS = {"mnist": "MNIST", "cifar10": "CIFAR-10"}
