# An exhibit takes three steps, whose commands are in templates.smk:
#   1. A `compute` rule calls `train` once for each run, and keeps the rows in results/runs/ too.
#      Short runs share a job. Its command names them by their keys.
#   2. `gather` joins the exhibit's runs from there into results/SCALE/EXHIBIT.parquet, through the
#      function of the exhibit's name in summary.py, if there is one.
#   3. A `draw` rule calls `plot` on that parquet, and writes figures/SCALE/EXHIBIT.png and .pdf
#      (a table: .md and .tex). A function EXHIBIT_more in plots.py adds EXHIBIT.more.png.
# The functions are in scripts/overparam/studies/custom/, where exhibits.py lists the runs from
# these blocks of ../config/paper.yaml, as the scale and the user change them:
#
#   exhibit   from the runs of   settings
#   custom    own_problem        custom


use rule compute as own_problem with:
    """Both papers' tools on your file."""
    output:
        "results/jobs/own_problem/{job}.parquet",
    params:
        train="studies.custom.train:own_problem",


use rule draw as custom with:
    """The theorems on your own regression problem, named by the setting custom.path."""
    input:
        current(f"{RESULTS}/custom.parquet"),
    output:
        drawing("custom"),
    log:
        logged("custom"),
    params:
        plot="studies.custom.plots:custom",
