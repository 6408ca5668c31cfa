use rule compute as relu_descent with:
    """GD on the 15-layer ReLU network: one width, data set and seed."""
    wildcard_constraints:
        job=r"relu_descent-\w+",
    resources:
        mem_mb=build.megabytes,
        runtime=build.minutes,
        gpu=build.gpu,


use rule gather as gather_descent with:
    wildcard_constraints:
        exhibit="fig_4_1|fig_4_2|fig_4_3",


use rule draw as fig_4_1 with:
    """GD's loss on the 15-layer ReLU network, by width."""
    input:
        results("fig_4_1"),
    output:
        drawing("fig_4_1"),
    log:
        logged("fig_4_1"),


use rule draw as fig_4_2 with:
    """The same runs: distance from the initialisation."""
    input:
        results("fig_4_2"),
    output:
        drawing("fig_4_2"),
    log:
        logged("fig_4_2"),


use rule draw as fig_4_3 with:
    """The same runs: the share of activations that changed."""
    input:
        results("fig_4_3"),
    output:
        drawing("fig_4_3"),
    log:
        logged("fig_4_3"),


use rule compute as initial_gradients with:
    """That network's loss and gradients at its start."""
    wildcard_constraints:
        job=r"initial_gradients-\w+",


use rule gather as gather_gradients with:
    wildcard_constraints:
        exhibit="theory_gradients",


use rule draw as theory_gradients with:
    """Lemmas 4.5.1 and 4.5.2."""
    input:
        results("theory_gradients"),
    output:
        drawing("theory_gradients"),
    log:
        logged("theory_gradients"),
