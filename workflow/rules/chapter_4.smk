# A `compute` rule calls `train` once for each run, and writes the runs' rows. The rule `gather` joins
# an exhibit's runs into its parquet, and a `draw` rule calls `plot` on that. The functions are
# below scripts/overparam/, and the study's exhibits.py says which runs each exhibit needs.


use rule compute as relu_descent with:
    """GD on the 15-layer ReLU network: one width, data set and seed."""
    output:
        "results/jobs/relu_descent/{job}.parquet",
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
    output:
        "results/jobs/initial_gradients/{job}.parquet",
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
