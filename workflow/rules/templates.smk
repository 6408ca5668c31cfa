# The three kinds of job. Each study's rules use `compute` and `draw`, which match no file themselves.
# A job's errors reach the user and its log. The rest of its output goes to the log alone.


rule compute:
    """One long run, or several short ones. Each is also kept in results/runs/, as a cache."""
    input:
        build.data,
    output:
        "results/jobs/EXPERIMENT/{job}.parquet",
    log:
        "results/.state/logs/{job}.log",
    priority: lambda wildcards: 1 + round(build.job(wildcards).seconds)
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=build.megabytes,
        runtime=build.minutes,
    params:
        overparam=build.command,
        settings=build.settings,
        why=build.why,
        train="MODULE:FUNCTION",
        exhibit=lambda wildcards: build.job(wildcards).planned_by,  # The first that has these runs.
        runs=lambda wildcards: [run.key for run in build.job(wildcards).runs],
        says=lambda wildcards: str(build.job(wildcards)),
    message:
        "{params.says}{params.why}"
    shell:
        "{params.overparam} compute {params.train} --to {output:q} --of {params.exhibit:q} --runs {params.runs} {params.settings} 2>&1 >>{log:q} | tee -a {log:q} >&2"


rule gather:
    """An exhibit's runs as one tidy parquet. It reads the cache's copy of them, or the record's."""
    input:
        build.runs,
    output:
        f"{RESULTS}/{{exhibit}}.parquet",
    log:
        logged("{exhibit}-gather"),
    wildcard_constraints:
        exhibit="|".join(build.exhibits),
    priority: 1  # Before the drawings, so that judging need not wait until they are all made.
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=800,
        runtime=5,
    params:
        overparam=build.command,
        settings=build.settings,
        why=build.why,
        summary=lambda wildcards: build.plan.summary(wildcards.exhibit),
    message:
        "Gathering {output}{params.why}"
    shell:
        "{params.overparam} gather {params.summary} --to {output:q} {params.settings} 2>&1 >>{log:q} | tee -a {log:q} >&2"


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
        settings=build.settings,
        why=build.why,
        plot="MODULE:FUNCTION",
    message:
        "Drawing {output[0]}{params.why}"
    shell:
        "{params.overparam} draw {params.plot} {input:q} --to {output:q} {params.settings} 2>&1 >>{log:q} | tee -a {log:q} >&2"
