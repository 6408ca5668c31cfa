"""How figures, tables and claims name things."""

MODELS = {"alexnet": "AlexNet", "vgg16": "VGG-16", "resnet18": "ResNet-18"}
OPTIMIZERS = {"adam": "Adam", "adamw": "AdamW", "sign": "Sign descent", "gd": "GD", "sgd": "SGD"}
DATASETS = {"mnist": "MNIST", "cifar10": "CIFAR-10"}
METHODS = {
    "sgd": "SGD",
    "momentum": "Heavy-ball momentum",
    "nesterov": "Nesterov",
    "nesterov_convex": "Nesterov, convex form",
    "decaying": "Momentum, decaying step",
}
SPECTRA = {
    "two_level": "Two levels",
    "polynomial": "Polynomial",
    "logarithmic": "Logarithmic",
    "exponential": "Exponential",
}
THEOREMS = {
    number: f"{'Corollary' if number in ('3.4.3', '3.4.4') else 'Theorem'} {number}"
    for number in ("3.3.1", "3.3.2", "3.4.2", "3.4.3", "3.4.4", "3.4.5", "3.4.6")
}
