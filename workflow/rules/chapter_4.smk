# An exhibit takes three steps, whose commands are in templates.smk:
#   1. A `compute` rule calls `train` once for each run, and keeps the rows in results/runs/ too.
#      Short runs share a job. Its command names them by their keys.
#   2. `gather` joins the exhibit's runs from there into results/SCALE/EXHIBIT.parquet, through the
#      function of the exhibit's name in summary.py.
#   3. A `draw` rule calls `plot` on that parquet, and writes figures/SCALE/EXHIBIT.png and .pdf
#      (a table: .md and .tex). A function EXHIBIT_more in plots.py adds EXHIBIT.more.png.
# The functions are in scripts/overparam/studies/chapter_4/, where exhibits.py lists the runs from
# these blocks of ../config/paper.yaml, as the scale and the user change them:
#
#   exhibit            from the runs of    settings
#   fig_4_1            relu_descent        deep_relu
#   fig_4_2            relu_descent        deep_relu
#   fig_4_3            relu_descent        deep_relu
#   theory_gradients   initial_gradients   theory_gradients
#
# The data are MNIST's 3s and 8s, and for relu_descent also CIFAR-10's cats and ships. Unless the
# setting `data` is `full`, 5,000 bundled digits stand in for both.


use rule compute as relu_descent with:
    """GD on the 15-layer ReLU network. A run has one width, data set and seed."""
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
    """Distance from the initialisation: Figure 4.1's runs, and those of `equal_iterations`."""
    input:
        current(f"{RESULTS}/fig_4_2.parquet"),
    output:
        drawing("fig_4_2"),
    log:
        logged("fig_4_2"),
    params:
        plot="studies.chapter_4.plots:fig_4_2",


use rule draw as fig_4_3 with:
    """The share of activations that changed, in Figure 4.2's runs."""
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
