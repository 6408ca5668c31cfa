wildcard_constraints:
    exhibit="|".join(build.plan.runs),


rule gather:
    """An exhibit's runs, as one tidy parquet."""
    input:
        lambda wildcards: build.inputs("gather", wildcards.exhibit),
    output:
        f"{RESULTS}/{{exhibit}}.parquet",
    log:
        f"results/.state/logs/{RESULTS.name}/{{exhibit}}-gather.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=600,
        runtime=5,
    shell:
        "python -P -m overparam job gather {wildcards.exhibit} 2>&1 | tee {log:q} >&2"


rule draw_figure:
    """A figure, from its parquet alone."""
    input:
        lambda wildcards: build.inputs("draw", wildcards.exhibit),
    output:
        report(
            f"{FIGURES}/{{exhibit}}.png",
            caption="../report/exhibit.rst",
            category="Exhibits",
            labels={"exhibit": "{exhibit}"},
        ),
        f"{FIGURES}/{{exhibit}}.pdf",
    log:
        f"results/.state/logs/{RESULTS.name}/{{exhibit}}-draw.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=600,
        runtime=5,
    params:
        title=build.title,
    shell:
        "python -P -m overparam job draw {wildcards.exhibit} 2>&1 | tee {log:q} >&2"


use rule draw_figure as draw_table with:
    output:
        report(
            f"{FIGURES}/{{exhibit}}.md",
            caption="../report/exhibit.rst",
            category="Exhibits",
            labels={"exhibit": "{exhibit}"},
        ),
        f"{FIGURES}/{{exhibit}}.tex",
