"""How figures and claims name things."""

DATASETS = {"mnist": "MNIST", "cifar10": "CIFAR-10"}
WIDE = {"mnist_wide": "mnist", "cifar10_wide": "cifar10"}  # The same images, on wider networks.
