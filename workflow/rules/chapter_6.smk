rule table_6_1:
    """AlexNet, VGG-16 and ResNet-18 under SGD and Adam."""
    input:
        build.exhibit("table_6_1"),


rule fig_6_1:
    """The first layer of Table 6.1's two AlexNets."""
    input:
        build.exhibit("fig_6_1"),


rule table_6_2:
    """Errors of Adam and GD on the feature-and-noise model."""
    input:
        build.exhibit("table_6_2"),


rule fig_6_2:
    """The same runs: feature learning and noise memorisation."""
    input:
        build.exhibit("fig_6_2"),
