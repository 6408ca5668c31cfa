# snakemake --profile workflow/profiles/slurm --config scale=paper gpus=4
# Add your site's slurm_account and slurm_partition under default-resources.
executor: slurm
jobs: 50
latency-wait: 60
keep-going: true
retries: 2 # A job that is cancelled, or passes its time limit, resumes from its checkpoint.
