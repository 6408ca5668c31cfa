rule volterra_fig_1:
    """Simulated losses around Psi."""
    input:
        build.exhibit("volterra_fig_1"),


rule volterra_fig_2:
    """The resolvent's off-diagonal entries on images."""
    input:
        build.exhibit("volterra_fig_2"),


rule volterra_fig_3:
    """Simulated population risks around Omega."""
    input:
        build.exhibit("volterra_fig_3"),
