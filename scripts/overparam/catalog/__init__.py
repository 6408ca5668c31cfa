"""The exhibits, and the runs that each needs. Light enough for the Snakefile to import."""
