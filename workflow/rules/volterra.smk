# An exhibit takes three steps, whose commands are in templates.smk:
#   1. A `compute` rule calls `train` once for each run, and keeps the rows in results/runs/ too.
#      Short runs share a job. Its command names them by their keys.
#   2. `gather` joins the exhibit's runs from there into results/SCALE/EXHIBIT.parquet, through the
#      function of the exhibit's name in summary.py, if there is one.
#   3. A `draw` rule calls `plot` on that parquet, and writes figures/SCALE/EXHIBIT.png and .pdf
#      (a table: .md and .tex). A function EXHIBIT_more in plots.py adds EXHIBIT.more.png.
# The functions are in scripts/overparam/studies/volterra/, where exhibits.py lists the runs from
# these blocks of ../config/paper.yaml, as the scale and the user change them:
#
#   exhibit              from the runs of                                 settings
#   volterra_fig_1       volterra_gaussian, volterra_controls             concentration
#   volterra_fig_3       volterra_gaussian, volterra_controls             concentration
#   volterra_fig_2       resolvent_entries                                resolvent
#   theory_volterra      volterra_gaussian, _controls, _digits, _tuning   theory_volterra
#   theory_assumptions   volterra_assumptions                             theory_assumptions


use rule compute as volterra_gaussian with:
    """Mini-batch runs on a Gaussian problem, beside Psi and Omega."""
    output:
        "results/jobs/volterra_gaussian/{job}.parquet",
    params:
        train="studies.volterra.train:volterra_gaussian",


use rule compute as volterra_controls with:
    """Psi and Omega with their noise term left out, and doubled."""
    output:
        "results/jobs/volterra_controls/{job}.parquet",
    params:
        train="studies.volterra.train:volterra_controls",


use rule draw as volterra_fig_1 with:
    """Simulated losses around Psi."""
    input:
        current(f"{RESULTS}/volterra_fig_1.parquet"),
    output:
        drawing("volterra_fig_1"),
    log:
        logged("volterra_fig_1"),
    params:
        plot="studies.volterra.plots:volterra_fig_1",


use rule draw as volterra_fig_3 with:
    """Simulated population risks around Omega."""
    input:
        current(f"{RESULTS}/volterra_fig_3.parquet"),
    output:
        drawing("volterra_fig_3"),
    log:
        logged("volterra_fig_3"),
    params:
        plot="studies.volterra.plots:volterra_fig_3",


use rule compute as resolvent_entries with:
    """The resolvent's entries on random subsets of images."""
    output:
        "results/jobs/resolvent_entries/{job}.parquet",
    params:
        train="studies.volterra.train:resolvent_entries",


use rule draw as volterra_fig_2 with:
    """The resolvent's off-diagonal entries on images."""
    input:
        current(f"{RESULTS}/volterra_fig_2.parquet"),
    output:
        drawing("volterra_fig_2"),
    log:
        logged("volterra_fig_2"),
    params:
        plot="studies.volterra.plots:volterra_fig_2",


use rule compute as volterra_digits with:
    """Mini-batch runs on MNIST, beside Psi."""
    output:
        "results/jobs/volterra_digits/{job}.parquet",
    params:
        train="studies.volterra.train:volterra_digits",


use rule compute as volterra_tuning with:
    """Psi and simulation over a grid of step sizes and momenta."""
    output:
        "results/jobs/volterra_tuning/{job}.parquet",
    params:
        train="studies.volterra.train:volterra_tuning",


use rule draw as theory_volterra with:
    """Theorems 4 and 7 of the Volterra paper in use."""
    input:
        current(f"{RESULTS}/theory_volterra.parquet"),
    output:
        drawing("theory_volterra"),
    log:
        logged("theory_volterra"),
    params:
        plot="studies.volterra.plots:theory_volterra",


use rule compute as volterra_assumptions with:
    """The conditions of Assumptions 3 to 5 on random subsets of images."""
    output:
        "results/jobs/volterra_assumptions/{job}.parquet",
    params:
        train="studies.volterra.train:volterra_assumptions",


use rule draw as theory_assumptions with:
    """Assumptions 3 to 5 of the Volterra paper, on images."""
    input:
        current(f"{RESULTS}/theory_assumptions.parquet"),
    output:
        drawing("theory_assumptions"),
    log:
        logged("theory_assumptions"),
    params:
        plot="studies.volterra.plots:theory_assumptions",
