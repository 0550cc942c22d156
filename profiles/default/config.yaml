# Snakemake always reads this, and it overrides --profile, so it stays minimal.
scheduler: greedy # solving an integer program between jobs takes longer than most of the jobs
rerun-incomplete: true
