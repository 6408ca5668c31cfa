use rule compute as published_bounds with:
    """Reads the bounds that Table 5.1 cites."""
    wildcard_constraints:
        job=r"published_bounds-\w+",


use rule gather as gather_citations with:
    wildcard_constraints:
        exhibit="table_5_1",


use rule draw as table_5_1 with:
    """The comparison of published bounds. It has no experiment."""
    input:
        results("table_5_1"),
    output:
        drawing("table_5_1"),
    log:
        logged("table_5_1"),


use rule compute as least_width with:
    """The narrowest network that fits one sample."""
    wildcard_constraints:
        job=r"least_width-\w+",


use rule gather as gather_widths with:
    wildcard_constraints:
        exhibit="fig_5_1",


use rule draw as fig_5_1 with:
    """The least width that reaches zero training error."""
    input:
        results("fig_5_1"),
    output:
        drawing("fig_5_1"),
    log:
        logged("fig_5_1"),


use rule compute as ntrf_digits with:
    """The NTRF class, GD and online SGD on two digits."""
    wildcard_constraints:
        job=r"ntrf_digits-\w+",


use rule compute as online_sgd with:
    """One pass of SGD at Theorem 5.3.5's step size."""
    wildcard_constraints:
        job=r"online_sgd-\w+",


use rule gather as gather_ntrf with:
    wildcard_constraints:
        exhibit="theory_ntrf",


use rule draw as theory_ntrf with:
    """Chapter 5's theorems on digits."""
    input:
        results("theory_ntrf"),
    output:
        drawing("theory_ntrf"),
    log:
        logged("theory_ntrf"),


use rule compute as separation_radius with:
    """The least radius at which the NTRF class reaches each loss."""
    wildcard_constraints:
        job=r"separation_radius-\w+",


use rule gather as gather_separation with:
    wildcard_constraints:
        exhibit="theory_separation",


use rule draw as theory_separation with:
    """Propositions 5.4.2, 5.4.4 and 5.4.6."""
    input:
        results("theory_separation"),
    output:
        drawing("theory_separation"),
    log:
        logged("theory_separation"),
