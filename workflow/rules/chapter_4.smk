# `train` and `plot` name the function that each job calls, below scripts/overparam/.


use rule compute as relu_descent with:
    """GD on the 15-layer ReLU network: one width, data set and seed."""
    wildcard_constraints:
        job=r"relu_descent-\w+",
    resources:
        mem_mb=build.megabytes,
        runtime=build.minutes,
        gpu=build.gpu,
    params:
        train="studies.chapter_4.train:relu_descent",


use rule draw as fig_4_1 with:
    """GD's loss on the 15-layer ReLU network, by width."""
    input:
        current(f"{RESULTS}/fig_4_1.parquet"),
    output:
        drawing("fig_4_1"),
    log:
        logged("fig_4_1"),
    params:
        plot="studies.chapter_4.plots:fig_4_1",


use rule draw as fig_4_2 with:
    """The same runs: distance from the initialisation."""
    input:
        current(f"{RESULTS}/fig_4_2.parquet"),
    output:
        drawing("fig_4_2"),
    log:
        logged("fig_4_2"),
    params:
        plot="studies.chapter_4.plots:fig_4_2",


use rule draw as fig_4_3 with:
    """The same runs: the share of activations that changed."""
    input:
        current(f"{RESULTS}/fig_4_3.parquet"),
    output:
        drawing("fig_4_3"),
    log:
        logged("fig_4_3"),
    params:
        plot="studies.chapter_4.plots:fig_4_3",


use rule compute as initial_gradients with:
    """That network's loss and gradients at its start."""
    wildcard_constraints:
        job=r"initial_gradients-\w+",
    params:
        train="studies.chapter_4.train:initial_gradients",


use rule draw as theory_gradients with:
    """Lemmas 4.5.1 and 4.5.2."""
    input:
        current(f"{RESULTS}/theory_gradients.parquet"),
    output:
        drawing("theory_gradients"),
    log:
        logged("theory_gradients"),
    params:
        plot="studies.chapter_4.plots:theory_gradients",
