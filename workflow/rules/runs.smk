rule compute:
    """One long run, or several short ones, into results/runs/. The longest start first."""
    input:
        build.data,
    output:
        touch("results/.state/jobs/{job}.done"),
    log:
        "results/.state/logs/{job}.log",
    wildcard_constraints:
        job=r"(?!image_classifier)[\w-]+",
    priority: lambda wildcards: 1 + round(build.job(wildcards).seconds)
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=lambda wildcards: build.job(wildcards).megabytes,
        runtime=build.minutes,
    shell:
        "python -P -m overparam job compute {wildcards.job} 2>&1 | tee {log:q} >&2"


use rule compute as train_cnn with:
    wildcard_constraints:
        job=r"image_classifier-\w+",
    resources:
        mem_mb=lambda wildcards: build.job(wildcards).megabytes,
        runtime=build.minutes,
        gpu=1 if build.plan.settings.gpus else None,
