rule fig_3_1:
    """The sample sizes at which tuned ridge regression matches tuned SGD."""
    input:
        build.exhibit("fig_3_1"),


rule table_3_1:
    """The numbers behind Figure 3.1: our addition."""
    input:
        build.exhibit("table_3_1"),
