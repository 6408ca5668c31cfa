# An exhibit takes three steps, whose commands are in templates.smk:
#   1. A `compute` rule calls `train` once for each run, and keeps the rows in results/runs/ too.
#      Short runs share a job. Its command names them by their keys.
#   2. `gather` joins the exhibit's runs from there into results/SCALE/EXHIBIT.parquet, through the
#      function of the exhibit's name in summary.py, if there is one.
#   3. A `draw` rule calls `plot` on that parquet, and writes figures/SCALE/EXHIBIT.png and .pdf
#      (a table: .md and .tex). A function EXHIBIT_more in plots.py adds EXHIBIT.more.png.
# The functions are in scripts/overparam/studies/chapter_6/*/, where exhibits.py lists the runs from
# these blocks of ../config/paper.yaml, as the scale and the user change them:
#
#   exhibit             from the runs of           settings
#   table_6_1           train_cnn                  image_classifiers
#   fig_6_1             train_cnn, first_filters   image_classifiers
#   table_6_2           cubic_cnn                  cubic_cnn
#   fig_6_2             cubic_cnn                  cubic_cnn
#   theory_sparse       sparse_cnn                 theory_sparse
#   theory_adam_sweep   cubic_cnn                  theory_adam_sweep, cubic_cnn
#   theory_overlap      converged_cnn, cubic_cnn   theory_overlap, cubic_cnn
#   theory_decay        converged_cnn              theory_decay, cubic_cnn
#   theory_optimizers   converged_cnn              theory_optimizers, cubic_cnn
#   theory_convex       convex_pair, cubic_cnn     theory_convex, cubic_cnn
#   theory_seeds        cubic_cnn, convex_pair     theory_seeds, cubic_cnn


use rule compute as train_cnn with:
    """AlexNet, VGG-16 or ResNet-18 on CIFAR-10, with one optimiser."""
    output:
        "results/jobs/image_classifier/{job}.parquet",
    resources:
        mem_mb=build.megabytes,
        runtime=build.minutes,
        gpu=build.gpu,
    params:
        train="studies.chapter_6.cifar10.train:image_classifier",


use rule compute as first_filters with:
    """AlexNet's filters before training."""
    output:
        "results/jobs/first_filters/{job}.parquet",
    params:
        train="studies.chapter_6.cifar10.train:first_filters",


use rule draw as table_6_1 with:
    """AlexNet, VGG-16 and ResNet-18 under SGD and Adam."""
    input:
        current(f"{RESULTS}/table_6_1.parquet"),
    output:
        drawing("table_6_1"),
    log:
        logged("table_6_1"),
    params:
        plot="studies.chapter_6.cifar10.plots:table_6_1",


use rule draw as fig_6_1 with:
    """The first layer of Table 6.1's two AlexNets."""
    input:
        current(f"{RESULTS}/fig_6_1.parquet"),
    output:
        drawing("fig_6_1"),
    log:
        logged("fig_6_1"),
    params:
        plot="studies.chapter_6.cifar10.plots:fig_6_1",


use rule compute as cubic_cnn with:
    """One optimiser on the feature-and-noise model."""
    output:
        "results/jobs/cubic_cnn/{job}.parquet",
    params:
        train="studies.chapter_6.patches.train:cubic_cnn",


use rule draw as table_6_2 with:
    """Errors of Adam and GD on the feature-and-noise model."""
    input:
        current(f"{RESULTS}/table_6_2.parquet"),
    output:
        drawing("table_6_2"),
    log:
        logged("table_6_2"),
    params:
        plot="studies.chapter_6.patches.plots:table_6_2",


use rule draw as fig_6_2 with:
    """The same runs: feature learning and noise memorisation."""
    input:
        current(f"{RESULTS}/fig_6_2.parquet"),
    output:
        drawing("fig_6_2"),
    log:
        logged("fig_6_2"),
    params:
        plot="studies.chapter_6.patches.plots:fig_6_2",


use rule compute as sparse_cnn with:
    """One optimiser on the feature-and-noise model, in billions of dimensions."""
    output:
        "results/jobs/sparse_cnn/{job}.parquet",
    params:
        train="studies.chapter_6.sparse.train:sparse_cnn",


use rule draw as theory_sparse with:
    """Theorem 6.3.1 at the sizes that it requires, and larger weight decays."""
    input:
        current(f"{RESULTS}/theory_sparse.parquet"),
    output:
        drawing("theory_sparse"),
    log:
        logged("theory_sparse"),
    params:
        plot="studies.chapter_6.sparse.plots:theory_sparse",


use rule draw as theory_adam_sweep with:
    """Table 6.2's gap over batch size, feature noise and weight decay."""
    input:
        current(f"{RESULTS}/theory_adam_sweep.parquet"),
    output:
        drawing("theory_adam_sweep"),
    log:
        logged("theory_adam_sweep"),
    params:
        plot="studies.chapter_6.patches.plots:theory_adam_sweep",


use rule compute as converged_cnn with:
    """One optimiser on the feature-and-noise model, until its gradient is small."""
    output:
        "results/jobs/converged_cnn/{job}.parquet",
    params:
        train="studies.chapter_6.patches.train:converged_cnn",


use rule draw as theory_overlap with:
    """Where Adam, sign descent and GD fail, over the data's sizes and in mini-batches."""
    input:
        current(f"{RESULTS}/theory_overlap.parquet"),
    output:
        drawing("theory_overlap"),
    log:
        logged("theory_overlap"),
    params:
        plot="studies.chapter_6.patches.plots:theory_overlap",


use rule draw as theory_decay with:
    """Adam's test error as the weight decay grows. Not in the default run."""
    input:
        current(f"{RESULTS}/theory_decay.parquet"),
    output:
        drawing("theory_decay"),
    log:
        logged("theory_decay"),
    params:
        plot="studies.chapter_6.patches.plots:theory_decay",


use rule draw as theory_optimizers with:
    """Table 6.2's question, asked of seven more optimisers. Not in the default run."""
    input:
        current(f"{RESULTS}/theory_optimizers.parquet"),
    output:
        drawing("theory_optimizers"),
    log:
        logged("theory_optimizers"),
    params:
        plot="studies.chapter_6.patches.plots:theory_optimizers",


use rule compute as convex_pair with:
    """Adam and GD on a linear model of the same data."""
    output:
        "results/jobs/convex_pair/{job}.parquet",
    params:
        train="studies.chapter_6.patches.train:convex_pair",


use rule draw as theory_convex with:
    """Adam and GD on a linear model, beside the CNN."""
    input:
        current(f"{RESULTS}/theory_convex.parquet"),
    output:
        drawing("theory_convex"),
    log:
        logged("theory_convex"),
    params:
        plot="studies.chapter_6.patches.plots:theory_convex",


use rule draw as theory_seeds with:
    """Table 6.2's setting on more seeds, in mini-batches, and with a linear model."""
    input:
        current(f"{RESULTS}/theory_seeds.parquet"),
    output:
        drawing("theory_seeds"),
    log:
        logged("theory_seeds"),
    params:
        plot="studies.chapter_6.patches.plots:theory_seeds",
