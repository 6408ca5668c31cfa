# A `compute` rule calls `train` once for each run, and writes the runs' rows. The rule `gather` joins
# an exhibit's runs into its parquet, and a `draw` rule calls `plot` on that. The functions are
# below scripts/overparam/, and the study's exhibits.py says which runs each exhibit needs.


use rule compute as own_problem with:
    """Both papers' tools on your file."""
    output:
        "results/jobs/own_problem/{job}.parquet",
    params:
        train="studies.custom.train:own_problem",


use rule draw as custom with:
    """The theorems on your own regression problem, named by the setting custom.path."""
    input:
        current(f"{RESULTS}/custom.parquet"),
    output:
        drawing("custom"),
    log:
        logged("custom"),
    params:
        plot="studies.custom.plots:custom",
