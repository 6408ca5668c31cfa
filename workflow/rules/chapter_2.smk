# An exhibit takes three steps, whose commands are in templates.smk:
#   1. A `compute` rule calls `train` once for each run, and keeps the rows in results/runs/ too.
#      Short runs share a job. Its command names them by their keys.
#   2. `gather` joins the exhibit's runs from there into results/SCALE/EXHIBIT.parquet, through the
#      function of the exhibit's name in summary.py, if there is one.
#   3. A `draw` rule calls `plot` on that parquet, and writes figures/SCALE/EXHIBIT.png and .pdf
#      (a table: .md and .tex). A function EXHIBIT_more in plots.py adds EXHIBIT.more.png.
# The functions are in scripts/overparam/studies/chapter_2/, where exhibits.py lists the runs from
# these blocks of ../config/paper.yaml, as the scale and the user change them:
#
#   exhibit         from the runs of                             settings
#   theory_bounds   risk_bounds, random_bounds, special_bounds   theory_bounds
#   theory_rates    risk_rate, rate_limit, slack_limit           theory_rates


use rule compute as risk_bounds with:
    """The exact risk of averaged SGD, and Chapter 2's bounds on it."""
    output:
        "results/jobs/risk_bounds/{job}.parquet",
    params:
        train="studies.chapter_2.train:risk_bounds",


use rule compute as random_bounds with:
    """The same on one random problem."""
    output:
        "results/jobs/random_bounds/{job}.parquet",
    params:
        train="studies.chapter_2.train:random_bounds",


use rule compute as special_bounds with:
    """The exact risk and its bounds on a problem in which one term decides."""
    output:
        "results/jobs/special_bounds/{job}.parquet",
    params:
        train="studies.chapter_2.train:special_bounds",


use rule draw as theory_bounds with:
    """The exact risk of SGD between Chapter 2's bounds."""
    input:
        current(f"{RESULTS}/theory_bounds.parquet"),
    output:
        drawing("theory_bounds"),
    log:
        logged("theory_bounds"),
    params:
        plot="studies.chapter_2.plots:theory_bounds",


use rule compute as risk_rate with:
    """The exact risk on one spectrum of Corollary 2.2.9."""
    output:
        "results/jobs/risk_rate/{job}.parquet",
    params:
        train="studies.chapter_2.train:risk_rate",


use rule compute as rate_limit with:
    """The same up to N = 2^32, with the spectrum in bins."""
    output:
        "results/jobs/rate_limit/{job}.parquet",
    params:
        train="studies.chapter_2.train:rate_limit",


use rule compute as slack_limit with:
    """The same beside the upper and the lower bound."""
    output:
        "results/jobs/slack_limit/{job}.parquet",
    params:
        train="studies.chapter_2.train:slack_limit",


use rule draw as theory_rates with:
    """The four spectra of Corollary 2.2.9."""
    input:
        current(f"{RESULTS}/theory_rates.parquet"),
    output:
        drawing("theory_rates"),
    log:
        logged("theory_rates"),
    params:
        plot="studies.chapter_2.plots:theory_rates",
