use rule compute as train_cnn with:
    """AlexNet, VGG-16 or ResNet-18 on CIFAR-10, with one optimiser."""
    wildcard_constraints:
        job=r"image_classifier-\w+",
    resources:
        mem_mb=build.megabytes,
        runtime=build.minutes,
        gpu=build.gpu,


use rule compute as first_filters with:
    """AlexNet's filters before training."""
    wildcard_constraints:
        job=r"first_filters-\w+",


use rule gather as gather_classifiers with:
    wildcard_constraints:
        exhibit="table_6_1|fig_6_1",


use rule draw as table_6_1 with:
    """AlexNet, VGG-16 and ResNet-18 under SGD and Adam."""
    input:
        results("table_6_1"),
    output:
        drawing("table_6_1"),
    log:
        logged("table_6_1"),


use rule draw as fig_6_1 with:
    """The first layer of Table 6.1's two AlexNets."""
    input:
        results("fig_6_1"),
    output:
        drawing("fig_6_1"),
    log:
        logged("fig_6_1"),


use rule compute as cubic_cnn with:
    """One optimiser on the feature-and-noise model."""
    wildcard_constraints:
        job=r"cubic_cnn-\w+",


use rule gather as gather_patches with:
    wildcard_constraints:
        exhibit="table_6_2|fig_6_2|theory_adam_sweep|theory_overlap|theory_optimizers",


use rule draw as table_6_2 with:
    """Errors of Adam and GD on the feature-and-noise model."""
    input:
        results("table_6_2"),
    output:
        drawing("table_6_2"),
    log:
        logged("table_6_2"),


use rule draw as fig_6_2 with:
    """The same runs: feature learning and noise memorisation."""
    input:
        results("fig_6_2"),
    output:
        drawing("fig_6_2"),
    log:
        logged("fig_6_2"),


use rule draw as theory_adam_sweep with:
    """Table 6.2's gap over batch size, feature noise and weight decay."""
    input:
        results("theory_adam_sweep"),
    output:
        drawing("theory_adam_sweep"),
    log:
        logged("theory_adam_sweep"),


use rule compute as converged_cnn with:
    """One optimiser on the feature-and-noise model, until its gradient is small."""
    wildcard_constraints:
        job=r"converged_cnn-\w+",


use rule draw as theory_overlap with:
    """Theorem 6.3.1 as the dimension grows, and over the feature noise."""
    input:
        results("theory_overlap"),
    output:
        drawing("theory_overlap"),
    log:
        logged("theory_overlap"),


use rule draw as theory_optimizers with:
    """Table 6.2's question, asked of seven more optimisers. Not in the default run."""
    input:
        results("theory_optimizers"),
    output:
        drawing("theory_optimizers"),
    log:
        logged("theory_optimizers"),


use rule compute as convex_pair with:
    """Adam and GD on a linear model of the same data."""
    wildcard_constraints:
        job=r"convex_pair-\w+",


use rule gather as gather_convex with:
    wildcard_constraints:
        exhibit="theory_convex",


use rule draw as theory_convex with:
    """Adam and GD on a linear model, beside the CNN."""
    input:
        results("theory_convex"),
    output:
        drawing("theory_convex"),
    log:
        logged("theory_convex"),


use rule gather as gather_seeds with:
    wildcard_constraints:
        exhibit="theory_seeds",


use rule draw as theory_seeds with:
    """Table 6.2's setting on more seeds, in mini-batches, and with a linear model."""
    input:
        results("theory_seeds"),
    output:
        drawing("theory_seeds"),
    log:
        logged("theory_seeds"),
