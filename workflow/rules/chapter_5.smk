# templates.smk explains the three steps: compute, gather and draw. Their functions are in
# scripts/overparam/studies/chapter_5/, where exhibits.py lists each exhibit's runs.


use rule compute as published_bounds with:
    """Reads the bounds that Table 5.1 cites."""
    output:
        directory("results/jobs/published_bounds/{job}"),
    params:
        train="studies.chapter_5.train:published_bounds",


use rule gather as table_5_1_data with:
    input:
        runs("table_5_1", rules.published_bounds),
    output:
        f"{RESULTS}/table_5_1.parquet",
    log:
        logged("table_5_1_data"),


use rule draw as table_5_1 with:
    """The comparison of published bounds. It has no experiment."""
    input:
        current(rules.table_5_1_data.output),
    output:
        drawing("table_5_1"),
    log:
        logged("table_5_1"),
    params:
        plot="studies.chapter_5.plots:table_5_1",


use rule compute as least_width with:
    """The narrowest network that fits one sample."""
    output:
        directory("results/jobs/least_width/{job}"),
    params:
        train="studies.chapter_5.train:least_width",


use rule gather as fig_5_1_data with:
    """Its runs follow the settings under `least_width`."""
    input:
        runs("fig_5_1", rules.least_width),
    output:
        f"{RESULTS}/fig_5_1.parquet",
    log:
        logged("fig_5_1_data"),
    params:
        summary="studies.chapter_5.summary:fig_5_1",


use rule draw as fig_5_1 with:
    """The least width that reaches zero training error."""
    input:
        current(rules.fig_5_1_data.output),
    output:
        drawing("fig_5_1"),
    log:
        logged("fig_5_1"),
    params:
        plot="studies.chapter_5.plots:fig_5_1",


use rule compute as ntrf_digits with:
    """The NTRF class, GD and online SGD on two digits."""
    output:
        directory("results/jobs/ntrf_digits/{job}"),
    params:
        train="studies.chapter_5.train:ntrf_digits",


use rule compute as online_sgd with:
    """One pass of SGD at Theorem 5.3.5's step size."""
    output:
        directory("results/jobs/online_sgd/{job}"),
    params:
        train="studies.chapter_5.train:online_sgd",


use rule gather as theory_ntrf_data with:
    """Its runs follow the settings under `theory_ntrf`."""
    input:
        runs("theory_ntrf", rules.ntrf_digits, rules.online_sgd),
    output:
        f"{RESULTS}/theory_ntrf.parquet",
    log:
        logged("theory_ntrf_data"),


use rule draw as theory_ntrf with:
    """Chapter 5's theorems on digits."""
    input:
        current(rules.theory_ntrf_data.output),
    output:
        drawing("theory_ntrf"),
    log:
        logged("theory_ntrf"),
    params:
        plot="studies.chapter_5.plots:theory_ntrf",


use rule compute as separation_radius with:
    """The least radius at which the NTRF class reaches each loss."""
    output:
        directory("results/jobs/separation_radius/{job}"),
    params:
        train="studies.chapter_5.train:separation_radius",


use rule gather as theory_separation_data with:
    """Its runs follow the settings under `theory_separation`."""
    input:
        runs("theory_separation", rules.separation_radius),
    output:
        f"{RESULTS}/theory_separation.parquet",
    log:
        logged("theory_separation_data"),


use rule draw as theory_separation with:
    """Propositions 5.4.2, 5.4.4 and 5.4.6."""
    input:
        current(rules.theory_separation_data.output),
    output:
        drawing("theory_separation"),
    log:
        logged("theory_separation"),
    params:
        plot="studies.chapter_5.plots:theory_separation",
