# templates.smk explains the three steps: compute, gather and draw. Their functions are in
# scripts/overparam/studies/custom/, where exhibits.py lists each exhibit's runs.


use rule compute as own_problem with:
    """Both papers' tools on your file."""
    output:
        directory("results/jobs/own_problem/{job}"),
    params:
        train="studies.custom.train:own_problem",


use rule gather as custom_data with:
    """Its runs follow the settings under `custom`."""
    input:
        runs("custom", rules.own_problem),
    output:
        f"{RESULTS}/custom.parquet",
    log:
        logged("custom_data"),


use rule draw as custom with:
    """The theorems on your own regression problem, named by the setting custom.path."""
    input:
        current(rules.custom_data.output),
    output:
        drawing("custom"),
    log:
        logged("custom"),
    params:
        plot="studies.custom.plots:custom",
