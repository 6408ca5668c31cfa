use rule gather as sweep_data with:
    """Its runs may be those of any compute rule."""
    input:
        runs("sweep"),
    output:
        f"{RESULTS}/sweep.parquet",
    log:
        logged("sweep_data"),
    params:
        summary="jobs.gather:swept",


use rule draw as sweep with:
    """One exhibit over a grid of any of its settings, given under `sweep`."""
    input:
        current(rules.sweep_data.output),
    output:
        drawing("sweep"),
    log:
        logged("sweep"),
    params:
        plot="drawing.sweep:sweep",


use rule gather as robustness_data with:
    """Its runs may be those of any compute rule."""
    input:
        runs("robustness"),
    output:
        f"{RESULTS}/robustness.parquet",
    log:
        logged("robustness_data"),
    params:
        summary="reporting.robustness:robustness",


use rule draw as robustness with:
    """Each claim under the alternatives of config/robustness.yaml: a specification curve."""
    input:
        current(rules.robustness_data.output),
    output:
        drawing("robustness"),
    log:
        logged("robustness"),
    params:
        plot="review.curve:curves",
