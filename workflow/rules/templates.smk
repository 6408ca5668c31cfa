# The three kinds of job. Each study's rules use these, which match no file themselves.


rule compute:
    """One long run, or several short ones, into results/runs/. The longest start first."""
    input:
        build.data,
    output:
        touch("results/.state/jobs/{job}.done"),
    log:
        "results/.state/logs/{job}.log",
    wildcard_constraints:
        job="(?!)",
    priority: lambda wildcards: 1 + round(build.job(wildcards).seconds)
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=lambda wildcards: build.job(wildcards).megabytes,
        runtime=build.minutes,
    params:
        overparam=build.command,
        says=lambda wildcards: str(build.job(wildcards)),
    message:
        "{params.says}"
    shell:
        "{params.overparam} compute {wildcards.job} " + LOGGED


rule gather:
    """An exhibit's runs, as one tidy parquet."""
    input:
        build.runs,
    output:
        f"{RESULTS}/{{exhibit}}.parquet",
    log:
        logged("{exhibit}-gather"),
    wildcard_constraints:
        exhibit="(?!)",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=800,
        runtime=5,
    params:
        overparam=build.command,
    message:
        "Gathering {output}"
    shell:
        "{params.overparam} gather {wildcards.exhibit} " + LOGGED


rule draw:
    """A figure or a table, from its parquet alone."""
    output:
        f"{FIGURES}/{{exhibit}}",
    log:
        logged("{exhibit}"),
    wildcard_constraints:
        exhibit="(?!)",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=800,
        runtime=5,
    params:
        overparam=build.command,
    message:
        "Drawing {output[0]}"
    shell:
        "{params.overparam} draw {rule} " + LOGGED
