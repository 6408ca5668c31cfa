rule claims:
    """A verdict on each of the papers' claims."""
    input:
        build.inputs("judge", "claims"),
    output:
        f"{RESULTS}/claims.parquet",
    log:
        f"results/.state/logs/{RESULTS.name}/claims.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=600,
        runtime=5,
    shell:
        "python -P -m overparam job judge 2>&1 | tee {log:q} >&2"


rule page:
    """The reviewer's page: one file that opens offline."""
    input:
        build.inputs("page", "index"),
    output:
        report(f"{FIGURES}/index.html", caption="../report/page.rst", category="Verdicts"),
    log:
        f"results/.state/logs/{RESULTS.name}/page.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=800,
        runtime=5,
    shell:
        "python -P -m overparam job page 2>&1 | tee {log:q} >&2"
