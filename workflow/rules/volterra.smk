use rule compute as volterra_gaussian with:
    """Mini-batch runs on a Gaussian problem, beside Psi and Omega."""
    wildcard_constraints:
        job=r"volterra_gaussian-\w+",


use rule compute as volterra_controls with:
    """Psi and Omega with their noise term left out, and doubled."""
    wildcard_constraints:
        job=r"volterra_controls-\w+",


use rule gather as gather_concentration with:
    wildcard_constraints:
        exhibit="volterra_fig_1|volterra_fig_3",


use rule draw as volterra_fig_1 with:
    """Simulated losses around Psi."""
    input:
        results("volterra_fig_1"),
    output:
        drawing("volterra_fig_1"),
    log:
        logged("volterra_fig_1"),


use rule draw as volterra_fig_3 with:
    """Simulated population risks around Omega."""
    input:
        results("volterra_fig_3"),
    output:
        drawing("volterra_fig_3"),
    log:
        logged("volterra_fig_3"),


use rule compute as resolvent_entries with:
    """The resolvent's entries on random subsets of images."""
    wildcard_constraints:
        job=r"resolvent_entries-\w+",


use rule gather as gather_resolvent with:
    wildcard_constraints:
        exhibit="volterra_fig_2",


use rule draw as volterra_fig_2 with:
    """The resolvent's off-diagonal entries on images."""
    input:
        results("volterra_fig_2"),
    output:
        drawing("volterra_fig_2"),
    log:
        logged("volterra_fig_2"),


use rule compute as volterra_digits with:
    """Mini-batch runs on MNIST, beside Psi."""
    wildcard_constraints:
        job=r"volterra_digits-\w+",


use rule compute as volterra_tuning with:
    """Psi and simulation over a grid of step sizes and momenta."""
    wildcard_constraints:
        job=r"volterra_tuning-\w+",


use rule gather as gather_theorem_7 with:
    wildcard_constraints:
        exhibit="theory_volterra",


use rule draw as theory_volterra with:
    """Theorems 4 and 7 of the Volterra paper in use."""
    input:
        results("theory_volterra"),
    output:
        drawing("theory_volterra"),
    log:
        logged("theory_volterra"),


use rule compute as volterra_assumptions with:
    """The conditions of Assumptions 3 to 5 on random subsets of images."""
    wildcard_constraints:
        job=r"volterra_assumptions-\w+",


use rule gather as gather_assumptions with:
    wildcard_constraints:
        exhibit="theory_assumptions",


use rule draw as theory_assumptions with:
    """Assumptions 3 to 5 of the Volterra paper, on images."""
    input:
        results("theory_assumptions"),
    output:
        drawing("theory_assumptions"),
    log:
        logged("theory_assumptions"),
