# `train` and `plot` name the function that each job calls, below scripts/overparam/.


use rule compute as own_problem with:
    """Both papers' tools on your file."""
    wildcard_constraints:
        job=r"own_problem-\w+",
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
