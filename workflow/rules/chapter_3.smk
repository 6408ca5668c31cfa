# templates.smk explains the three steps: compute, gather and draw. Their functions are in
# scripts/overparam/studies/chapter_3/, where exhibits.py lists each exhibit's runs.


use rule compute as tuned_sgd with:
    """Tail-averaged SGD at its best step size."""
    output:
        directory("results/jobs/tuned_sgd/{job}"),
    params:
        train="studies.chapter_3.train:tuned_sgd",


use rule compute as tuned_ridge with:
    """Ridge regression at its best penalty."""
    output:
        directory("results/jobs/tuned_ridge/{job}"),
    params:
        train="studies.chapter_3.train:ridge_curve",


use rule compute as hard_problem with:
    """Both on the two-dimensional problem of section 3.4, as a control."""
    output:
        directory("results/jobs/hard_problem/{job}"),
    params:
        train="studies.chapter_3.train:hard_problem",


use rule gather as fig_3_1_data with:
    """Its runs follow the settings under `sgd_vs_ridge`."""
    input:
        runs("fig_3_1", rules.tuned_sgd, rules.tuned_ridge, rules.hard_problem),
    output:
        f"{RESULTS}/fig_3_1.parquet",
    log:
        logged("fig_3_1_data"),
    params:
        summary="studies.chapter_3.summary:fig_3_1",


use rule draw as fig_3_1 with:
    """The sample sizes at which tuned ridge regression matches tuned SGD."""
    input:
        current(rules.fig_3_1_data.output),
    output:
        drawing("fig_3_1"),
    log:
        logged("fig_3_1"),
    params:
        plot="studies.chapter_3.plots:fig_3_1",


use rule gather as table_3_1_data with:
    """Its runs follow the settings under `sgd_vs_ridge`."""
    input:
        runs("table_3_1", rules.tuned_sgd, rules.tuned_ridge, rules.hard_problem),
    output:
        f"{RESULTS}/table_3_1.parquet",
    log:
        logged("table_3_1_data"),
    params:
        summary="studies.chapter_3.summary:table_3_1",


use rule draw as table_3_1 with:
    """The numbers behind Figure 3.1: our addition."""
    input:
        current(rules.table_3_1_data.output),
    output:
        drawing("table_3_1"),
    log:
        logged("table_3_1"),
    params:
        plot="studies.chapter_3.plots:table_3_1",


use rule compute as sample_inflation with:
    """Both methods at one theorem's sample sizes."""
    output:
        directory("results/jobs/sample_inflation/{job}"),
    params:
        train="studies.chapter_3.train:sample_inflation",


use rule gather as theory_inflation_data with:
    """Its runs follow the settings under `theory_inflation`."""
    input:
        runs("theory_inflation", rules.sample_inflation),
    output:
        f"{RESULTS}/theory_inflation.parquet",
    log:
        logged("theory_inflation_data"),


use rule draw as theory_inflation with:
    """Ridge's sample size against SGD's, for each theorem of Chapter 3."""
    input:
        current(rules.theory_inflation_data.output),
    output:
        drawing("theory_inflation"),
    log:
        logged("theory_inflation"),
    params:
        plot="studies.chapter_3.plots:theory_inflation",


use rule compute as risk_orders with:
    """Both methods' risks, beside the orders that Section 3.7 gives."""
    output:
        directory("results/jobs/risk_orders/{job}"),
    params:
        train="studies.chapter_3.train:risk_orders",


use rule gather as theory_orders_data with:
    """Its runs follow the settings under `theory_orders`."""
    input:
        runs("theory_orders", rules.risk_orders),
    output:
        f"{RESULTS}/theory_orders.parquet",
    log:
        logged("theory_orders_data"),


use rule draw as theory_orders with:
    """Theorems 3.7.1 and 3.7.2."""
    input:
        current(rules.theory_orders_data.output),
    output:
        drawing("theory_orders"),
    log:
        logged("theory_orders"),
    params:
        plot="studies.chapter_3.plots:theory_orders",
