# An exhibit takes three steps, whose commands are in templates.smk:
#   1. A `compute` rule calls `train` once for each run, and keeps the rows in results/runs/ too.
#      Short runs share a job. Its command names them by their keys.
#   2. `gather` joins the exhibit's runs from there into results/SCALE/EXHIBIT.parquet, through the
#      function of the exhibit's name in summary.py, if there is one.
#   3. A `draw` rule calls `plot` on that parquet, and writes figures/SCALE/EXHIBIT.png and .pdf
#      (a table: .md and .tex). A function EXHIBIT_more in plots.py adds EXHIBIT.more.png.
# The functions are in scripts/overparam/studies/chapter_5/, where exhibits.py lists the runs from
# these blocks of ../config/paper.yaml, as the scale and the user change them:
#
#   exhibit             from the runs of          settings
#   table_5_1           published_bounds          none
#   fig_5_1             least_width               least_width
#   theory_ntrf         ntrf_digits, online_sgd   theory_ntrf
#   theory_separation   separation_radius         theory_separation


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
