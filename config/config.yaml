# A settings file to start from: snakemake --cores 2 --configfile config/config.yaml
# README.md, beside this file, says what it may hold.
scale: quick
