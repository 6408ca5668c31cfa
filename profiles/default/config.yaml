# Snakemake reads this by itself: it looks for profiles/default beside the Snakefile.

# The default scheduler runs a solver whose only binary for macOS is Intel's.
scheduler: greedy

# The workflow decides by content what is out of date. Snakemake wants at least one trigger of its
# own, and this one fires only if the conda environment changes.
rerun-triggers: [software-env]

# No output is ever half written, and the workflow has a lock that a kill does not leave behind.
ignore-incomplete: true
nolock: true

# One line for each job. The plug-in comes with the package, which a clone need not have installed.
__use_yte__: true
?if __import__("importlib.util").util.find_spec("snakemake_logger_plugin_overparam"):
  logger: [overparam]
