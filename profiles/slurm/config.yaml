# snakemake --profile profiles/slurm; docs/clusters.md says how to adapt it.
executor: slurm
jobs: 50
local-cores: 2 # for downloads, tables and figures on the login node
retries: 2 # each asks for more memory and time
latency-wait: 60
slurm-init-seconds-before-status-checks: 5
# default-resources: [slurm_account=..., slurm_partition=...]

# A submission holds six cells, and takes no more of a node than this.
cores: 8
resources: {mem_mb: 16000}
groups:
  - generate_states=cells
  - classify_ridge=cells
  - classify_subspace=cells
  - verify_bounds=cells
  - compare_support_vector_rbf=rbf
  - compare_classical_rbf=rbf
group-components: [cells=6]
