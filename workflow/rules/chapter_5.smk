# A `compute` rule calls `train` once for each run, and writes the runs' rows. The rule `gather` joins
# an exhibit's runs into its parquet, and a `draw` rule calls `plot` on that. The functions are
# below scripts/overparam/, and the study's exhibits.py says which runs each exhibit needs.


use rule compute as published_bounds with:
    """Reads the bounds that Table 5.1 cites."""
    output:
        "results/jobs/published_bounds/{job}.parquet",
    params:
        train="studies.chapter_5.train:published_bounds",


use rule draw as table_5_1 with:
    """The comparison of published bounds. It has no experiment."""
    input:
        current(f"{RESULTS}/table_5_1.parquet"),
    output:
        drawing("table_5_1"),
    log:
        logged("table_5_1"),
    params:
        plot="studies.chapter_5.plots:table_5_1",


use rule compute as least_width with:
    """The narrowest network that fits one sample."""
    output:
        "results/jobs/least_width/{job}.parquet",
    params:
        train="studies.chapter_5.train:least_width",


use rule draw as fig_5_1 with:
    """The least width that reaches zero training error."""
    input:
        current(f"{RESULTS}/fig_5_1.parquet"),
    output:
        drawing("fig_5_1"),
    log:
        logged("fig_5_1"),
    params:
        plot="studies.chapter_5.plots:fig_5_1",


use rule compute as ntrf_digits with:
    """The NTRF class, GD and online SGD on two digits."""
    output:
        "results/jobs/ntrf_digits/{job}.parquet",
    params:
        train="studies.chapter_5.train:ntrf_digits",


use rule compute as online_sgd with:
    """One pass of SGD at Theorem 5.3.5's step size."""
    output:
        "results/jobs/online_sgd/{job}.parquet",
    params:
        train="studies.chapter_5.train:online_sgd",


use rule draw as theory_ntrf with:
    """Chapter 5's theorems on digits."""
    input:
        current(f"{RESULTS}/theory_ntrf.parquet"),
    output:
        drawing("theory_ntrf"),
    log:
        logged("theory_ntrf"),
    params:
        plot="studies.chapter_5.plots:theory_ntrf",


use rule compute as separation_radius with:
    """The least radius at which the NTRF class reaches each loss."""
    output:
        "results/jobs/separation_radius/{job}.parquet",
    params:
        train="studies.chapter_5.train:separation_radius",


use rule draw as theory_separation with:
    """Propositions 5.4.2, 5.4.4 and 5.4.6."""
    input:
        current(f"{RESULTS}/theory_separation.parquet"),
    output:
        drawing("theory_separation"),
    log:
        logged("theory_separation"),
    params:
        plot="studies.chapter_5.plots:theory_separation",
