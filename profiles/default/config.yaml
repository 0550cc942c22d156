# Snakemake always reads this, and it overrides --profile, so it stays minimal.
scheduler: greedy # solving an integer program between jobs takes longer than most of the jobs
rerun-incomplete: true
scheduler-subsample: 32 # each round of scheduling takes time for every job that it considers
