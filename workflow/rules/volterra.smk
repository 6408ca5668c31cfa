# templates.smk explains the three steps: compute, gather and draw. Their functions are in
# scripts/overparam/studies/volterra/, where exhibits.py lists each exhibit's runs.


use rule compute as volterra_gaussian with:
    """Mini-batch runs on a Gaussian problem, beside Psi and Omega."""
    output:
        directory("results/jobs/volterra_gaussian/{job}"),
    params:
        train="studies.volterra.train:volterra_gaussian",


use rule compute as volterra_controls with:
    """Psi and Omega with their noise term left out, and doubled."""
    output:
        directory("results/jobs/volterra_controls/{job}"),
    params:
        train="studies.volterra.train:volterra_controls",


use rule gather as volterra_fig_1_data with:
    """Its runs follow the settings under `concentration`."""
    input:
        runs("volterra_fig_1", rules.volterra_gaussian, rules.volterra_controls),
    output:
        f"{RESULTS}/volterra_fig_1.parquet",
    log:
        logged("volterra_fig_1_data"),
    params:
        summary="studies.volterra.summary:volterra_fig_1",


use rule draw as volterra_fig_1 with:
    """Simulated losses around Psi."""
    input:
        current(rules.volterra_fig_1_data.output),
    output:
        drawing("volterra_fig_1"),
    log:
        logged("volterra_fig_1"),
    params:
        plot="studies.volterra.plots:volterra_fig_1",


use rule gather as volterra_fig_3_data with:
    """Its runs follow the settings under `concentration`."""
    input:
        runs("volterra_fig_3", rules.volterra_gaussian, rules.volterra_controls),
    output:
        f"{RESULTS}/volterra_fig_3.parquet",
    log:
        logged("volterra_fig_3_data"),
    params:
        summary="studies.volterra.summary:volterra_fig_3",


use rule draw as volterra_fig_3 with:
    """Simulated population risks around Omega."""
    input:
        current(rules.volterra_fig_3_data.output),
    output:
        drawing("volterra_fig_3"),
    log:
        logged("volterra_fig_3"),
    params:
        plot="studies.volterra.plots:volterra_fig_3",


use rule compute as resolvent_entries with:
    """The resolvent's entries on random subsets of images."""
    output:
        directory("results/jobs/resolvent_entries/{job}"),
    params:
        train="studies.volterra.train:resolvent_entries",


use rule gather as volterra_fig_2_data with:
    """Its runs follow the settings under `resolvent`."""
    input:
        runs("volterra_fig_2", rules.resolvent_entries),
    output:
        f"{RESULTS}/volterra_fig_2.parquet",
    log:
        logged("volterra_fig_2_data"),
    params:
        summary="studies.volterra.summary:volterra_fig_2",


use rule draw as volterra_fig_2 with:
    """The resolvent's off-diagonal entries on images."""
    input:
        current(rules.volterra_fig_2_data.output),
    output:
        drawing("volterra_fig_2"),
    log:
        logged("volterra_fig_2"),
    params:
        plot="studies.volterra.plots:volterra_fig_2",


use rule compute as volterra_digits with:
    """Mini-batch runs on MNIST, beside Psi."""
    output:
        directory("results/jobs/volterra_digits/{job}"),
    params:
        train="studies.volterra.train:volterra_digits",


use rule compute as volterra_tuning with:
    """Psi and simulation over a grid of step sizes and momenta."""
    output:
        directory("results/jobs/volterra_tuning/{job}"),
    params:
        train="studies.volterra.train:volterra_tuning",


use rule gather as theory_volterra_data with:
    """Its runs follow the settings under `theory_volterra`."""
    input:
        runs(
            "theory_volterra",
            rules.volterra_gaussian,
            rules.volterra_controls,
            rules.volterra_digits,
            rules.volterra_tuning,
        ),
    output:
        f"{RESULTS}/theory_volterra.parquet",
    log:
        logged("theory_volterra_data"),
    params:
        summary="studies.volterra.summary:theory_volterra",


use rule draw as theory_volterra with:
    """Theorems 4 and 7 of the Volterra paper in use."""
    input:
        current(rules.theory_volterra_data.output),
    output:
        drawing("theory_volterra"),
    log:
        logged("theory_volterra"),
    params:
        plot="studies.volterra.plots:theory_volterra",


use rule compute as volterra_assumptions with:
    """The conditions of Assumptions 3 to 5 on random subsets of images."""
    output:
        directory("results/jobs/volterra_assumptions/{job}"),
    params:
        train="studies.volterra.train:volterra_assumptions",


use rule gather as theory_assumptions_data with:
    """Its runs follow the settings under `theory_assumptions`."""
    input:
        runs("theory_assumptions", rules.volterra_assumptions),
    output:
        f"{RESULTS}/theory_assumptions.parquet",
    log:
        logged("theory_assumptions_data"),


use rule draw as theory_assumptions with:
    """Assumptions 3 to 5 of the Volterra paper, on images."""
    input:
        current(rules.theory_assumptions_data.output),
    output:
        drawing("theory_assumptions"),
    log:
        logged("theory_assumptions"),
    params:
        plot="studies.volterra.plots:theory_assumptions",
