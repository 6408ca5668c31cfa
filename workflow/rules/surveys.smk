use rule gather as gather_survey with:
    wildcard_constraints:
        exhibit="sweep|robustness",


use rule draw as sweep with:
    """One exhibit over a grid of any of its settings, given under `sweep`."""
    input:
        results("sweep"),
    output:
        drawing("sweep"),
    log:
        logged("sweep"),


use rule draw as robustness with:
    """Each claim under the alternatives of config/robustness.yaml: a specification curve."""
    input:
        results("robustness"),
    output:
        drawing("robustness"),
    log:
        logged("robustness"),
