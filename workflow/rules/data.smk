rule fetch:
    """Downloads a data set that data_dir lacks, on the submitting host."""
    output:
        touch("results/.state/data/{dataset}.done"),
    log:
        "results/.state/logs/fetch-{dataset}.log",
    priority: 10**9
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=500,
        runtime=30,
    params:
        overparam=build.command,
        settings=build.settings,
    message:
        "Downloading {wildcards.dataset}"
    shell:
        command("fetch {wildcards.dataset}")
