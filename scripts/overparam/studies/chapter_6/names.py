"""How figures and claims name things."""

from overparam.drawing.optimizers import NAMES

MODELS = {"alexnet": "AlexNet", "vgg16": "VGG-16", "resnet18": "ResNet-18"}
OPTIMIZERS = NAMES
