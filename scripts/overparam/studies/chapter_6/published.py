"""Numbers that the dissertation prints. They are shown beside ours, and never computed with."""

# Zou (2022), Table 6.1: test accuracy in percent.
ACCURACY = {
    ("alexnet", "sgd"): 75.22,
    ("alexnet", "adam"): 73.08,
    ("vgg16", "sgd"): 93.25,
    ("vgg16", "adam"): 92.19,
    ("resnet18", "sgd"): 94.62,
    ("resnet18", "adam"): 92.93,
}
# Zou (2022), Table 6.2.
TRAIN_ERROR = {"adam": 0.0, "gd": 0.0}
TEST_ERROR = {"adam": 0.884, "gd": 0.0}
