# snakemake --profile profiles/cluster-generic; docs/clusters.md has the commands for qsub.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  mkdir -p results/cluster_logs &&
  sbatch --parsable --cpus-per-task={threads} --mem={resources.mem_mb} --time={resources.runtime}
  --output=results/cluster_logs/%j.log
cluster-generic-cancel-cmd: scancel
jobs: 50
local-cores: 2 # for downloads, tables and figures on the login node
retries: 2 # each asks for more memory and time
latency-wait: 60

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
