rule record:
    """Takes the runs of recorded.yaml into figures/reference/, and redraws it. Trains nothing."""
    log:
        "results/.state/logs/record.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 2
    resources:
        mem_mb=2500,
        runtime=10,
    params:
        overparam=build.command,
        settings=build.settings,
    message:
        "Recording the finished runs"
    shell:
        command("record")


rule redraw:
    """Redraws figures/reference/ from its parquet, with no training and no data."""
    log:
        "results/.state/logs/redraw.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 2
    resources:
        mem_mb=2500,
        runtime=10,
    params:
        overparam=build.command,
        settings=build.settings,
    message:
        "Redrawing figures/reference/"
    shell:
        command("redraw")


rule forget:
    """Removes the runs of the exhibits named by --config exhibits=..., so that they recompute."""
    log:
        "results/.state/logs/forget.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        overparam=build.command,
        settings=build.settings,
    message:
        "Forgetting runs"
    shell:
        command("forget")


rule prune:
    """Removes the runs that nothing uses."""
    log:
        "results/.state/logs/prune.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        overparam=build.command,
        settings=build.settings,
    message:
        "Removing unused runs"
    shell:
        command("prune")
