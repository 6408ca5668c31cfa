use rule draw as sweep with:
    """One exhibit over a grid of any of its settings, given under `sweep`."""
    input:
        current(f"{RESULTS}/sweep.parquet"),
    output:
        drawing("sweep"),
    log:
        logged("sweep"),
    params:
        plot="drawing.sweep:sweep",


use rule draw as robustness with:
    """Each claim under the alternatives of config/robustness.yaml: a specification curve."""
    input:
        current(f"{RESULTS}/robustness.parquet"),
    output:
        drawing("robustness"),
    log:
        logged("robustness"),
    params:
        plot="review.curve:curves",
