"""Numbers that the papers print. They are shown beside ours, and never computed with."""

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

# Figure 2 of C. Paquette and E. Paquette, "High-dimensional Optimization", read from the PDF's
# vector coordinates. Its caption is nearly that of the Volterra paper's Figure 2, so it is very
# probably the same figure. Each series has its printed slope and its points at n = 2^5 to 2^12.
RESOLVENT = {
    "cifar": (-0.28, (0.192, 0.161, 0.124, 0.101, 0.079, 0.07, 0.066, 0.048)),
    "cifar_features": (-0.2, (0.161, 0.16, 0.118, 0.096, 0.077, 0.07, 0.082, 0.064)),
    "mnist": (0.06, (0.373, 0.336, 0.38, 0.387, 0.407, 0.43, 0.447, 0.474)),
    "mnist_cut": (-0.35, (0.373, 0.336, 0.38, 0.262, 0.192, 0.148, 0.108, 0.068)),
    "mnist_features_cut": (-0.1, (0.084, 0.082, 0.097, 0.098, 0.112, 0.093, 0.068, 0.043)),
}
RESOLVENT_SAMPLES = tuple(2**k for k in range(5, 13))
