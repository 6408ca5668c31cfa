rule theory_bounds:
    """The exact risk of SGD between Chapter 2's bounds."""
    input:
        build.exhibit("theory_bounds"),


rule theory_rates:
    """The four spectra of Corollary 2.2.9."""
    input:
        build.exhibit("theory_rates"),


rule theory_inflation:
    """Ridge's sample size against SGD's, for each theorem of Chapter 3."""
    input:
        build.exhibit("theory_inflation"),


rule theory_ntrf:
    """Chapter 5's theorems on digits."""
    input:
        build.exhibit("theory_ntrf"),


rule theory_convex:
    """Adam and GD on a linear model, beside the CNN."""
    input:
        build.exhibit("theory_convex"),


rule theory_adam_sweep:
    """Table 6.2's gap over batch size, feature noise and weight decay."""
    input:
        build.exhibit("theory_adam_sweep"),


rule theory_volterra:
    """Theorems 4 and 7 of the Volterra paper in use."""
    input:
        build.exhibit("theory_volterra"),


rule custom:
    """The theorems on your own regression problem, named by the setting custom.path."""
    input:
        lambda wildcards: build.exhibit("custom"),
