"""How figures and claims name things."""

MODELS = {"alexnet": "AlexNet", "vgg16": "VGG-16", "resnet18": "ResNet-18"}
OPTIMIZERS = {"adam": "Adam", "adamw": "AdamW", "sign": "Sign descent", "gd": "GD", "sgd": "SGD"}
