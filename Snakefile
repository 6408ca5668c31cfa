# Rebuilds and judges the exhibits. `snakemake --cores 2` makes them all; see README.md.


include: "workflow/Snakefile"


workflow.default_target = "all"  # `include` leaves the default target as it found it.
