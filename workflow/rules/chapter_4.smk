rule fig_4_1:
    """GD's loss on the 15-layer ReLU network, by width."""
    input:
        build.exhibit("fig_4_1"),


rule fig_4_2:
    """The same runs: distance from the initialisation."""
    input:
        build.exhibit("fig_4_2"),


rule fig_4_3:
    """The same runs: the share of activations that changed."""
    input:
        build.exhibit("fig_4_3"),
