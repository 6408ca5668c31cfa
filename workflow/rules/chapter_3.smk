# An exhibit takes three steps, whose commands are in templates.smk:
#   1. A `compute` rule calls `train` once for each run, and keeps the rows in results/runs/ too.
#      Short runs share a job. Its command names them by their keys.
#   2. `gather` joins the exhibit's runs from there into results/SCALE/EXHIBIT.parquet, through the
#      function of the exhibit's name in summary.py, if there is one.
#   3. A `draw` rule calls `plot` on that parquet, and writes figures/SCALE/EXHIBIT.png and .pdf
#      (a table: .md and .tex). A function EXHIBIT_more in plots.py adds EXHIBIT.more.png.
# The functions are in scripts/overparam/studies/chapter_3/, where exhibits.py lists the runs from
# these blocks of ../config/paper.yaml, as the scale and the user change them:
#
#   exhibit            from the runs of                       settings
#   fig_3_1            tuned_sgd, tuned_ridge, hard_problem   sgd_vs_ridge
#   table_3_1          tuned_sgd, tuned_ridge, hard_problem   sgd_vs_ridge
#   theory_inflation   sample_inflation                       theory_inflation
#   theory_orders      risk_orders                            theory_orders


use rule compute as tuned_sgd with:
    """Tail-averaged SGD at its best step size."""
    output:
        "results/jobs/tuned_sgd/{job}.parquet",
    params:
        train="studies.chapter_3.train:tuned_sgd",


use rule compute as tuned_ridge with:
    """Ridge regression at its best penalty."""
    output:
        "results/jobs/tuned_ridge/{job}.parquet",
    params:
        train="studies.chapter_3.train:ridge_curve",


use rule compute as hard_problem with:
    """Both on the two-dimensional problem of section 3.4, as a control."""
    output:
        "results/jobs/hard_problem/{job}.parquet",
    params:
        train="studies.chapter_3.train:hard_problem",


use rule draw as fig_3_1 with:
    """The sample sizes at which tuned ridge regression matches tuned SGD."""
    input:
        current(f"{RESULTS}/fig_3_1.parquet"),
    output:
        drawing("fig_3_1"),
    log:
        logged("fig_3_1"),
    params:
        plot="studies.chapter_3.plots:fig_3_1",


use rule draw as table_3_1 with:
    """The numbers behind Figure 3.1: our addition."""
    input:
        current(f"{RESULTS}/table_3_1.parquet"),
    output:
        drawing("table_3_1"),
    log:
        logged("table_3_1"),
    params:
        plot="studies.chapter_3.plots:table_3_1",


use rule compute as sample_inflation with:
    """Both methods at one theorem's sample sizes."""
    output:
        "results/jobs/sample_inflation/{job}.parquet",
    params:
        train="studies.chapter_3.train:sample_inflation",


use rule draw as theory_inflation with:
    """Ridge's sample size against SGD's, for each theorem of Chapter 3."""
    input:
        current(f"{RESULTS}/theory_inflation.parquet"),
    output:
        drawing("theory_inflation"),
    log:
        logged("theory_inflation"),
    params:
        plot="studies.chapter_3.plots:theory_inflation",


use rule compute as risk_orders with:
    """Both methods' risks, beside the orders that Section 3.7 gives."""
    output:
        "results/jobs/risk_orders/{job}.parquet",
    params:
        train="studies.chapter_3.train:risk_orders",


use rule draw as theory_orders with:
    """Theorems 3.7.1 and 3.7.2."""
    input:
        current(f"{RESULTS}/theory_orders.parquet"),
    output:
        drawing("theory_orders"),
    log:
        logged("theory_orders"),
    params:
        plot="studies.chapter_3.plots:theory_orders",
