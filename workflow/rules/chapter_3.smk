use rule compute as tuned_sgd with:
    """Tail-averaged SGD at its best step size."""
    wildcard_constraints:
        job=r"tuned_sgd-\w+",


use rule compute as tuned_ridge with:
    """Ridge regression at its best penalty."""
    wildcard_constraints:
        job=r"tuned_ridge-\w+",


use rule compute as hard_problem with:
    """Both on the two-dimensional problem of section 3.4, as a control."""
    wildcard_constraints:
        job=r"hard_problem-\w+",


use rule gather as gather_sample_sizes with:
    wildcard_constraints:
        exhibit="fig_3_1|table_3_1",


use rule draw as fig_3_1 with:
    """The sample sizes at which tuned ridge regression matches tuned SGD."""
    input:
        results("fig_3_1"),
    output:
        drawing("fig_3_1"),
    log:
        logged("fig_3_1"),


use rule draw as table_3_1 with:
    """The numbers behind Figure 3.1: our addition."""
    input:
        results("table_3_1"),
    output:
        drawing("table_3_1"),
    log:
        logged("table_3_1"),


use rule compute as sample_inflation with:
    """Both methods at one theorem's sample sizes."""
    wildcard_constraints:
        job=r"sample_inflation-\w+",


use rule gather as gather_inflation with:
    wildcard_constraints:
        exhibit="theory_inflation",


use rule draw as theory_inflation with:
    """Ridge's sample size against SGD's, for each theorem of Chapter 3."""
    input:
        results("theory_inflation"),
    output:
        drawing("theory_inflation"),
    log:
        logged("theory_inflation"),


use rule compute as risk_orders with:
    """Both methods' risks, beside the orders that Section 3.7 gives."""
    wildcard_constraints:
        job=r"risk_orders-\w+",


use rule gather as gather_orders with:
    wildcard_constraints:
        exhibit="theory_orders",


use rule draw as theory_orders with:
    """Theorems 3.7.1 and 3.7.2."""
    input:
        results("theory_orders"),
    output:
        drawing("theory_orders"),
    log:
        logged("theory_orders"),
