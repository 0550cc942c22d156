# snakemake --profile profiles/cluster-generic; docs/clusters.md says how to adapt it.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  sh profiles/cluster-generic/submit.sh {threads} {resources.mem_mb} {resources.runtime}
cluster-generic-status-cmd: sh profiles/cluster-generic/status.sh
cluster-generic-cancel-cmd: scancel
jobscript: jobscript.sh
jobs: 50
local-cores: 2 # for downloads, tables and figures on the login node
retries: 2 # each asks for more memory and time
latency-wait: 60

# A submission holds six cells, and at first takes no more of a node than this.
cores: 8
resources: {mem_mb: 16000}
groups:
  - generate_states=cells
  - classify_ridge=cells
  - classify_subspace=cells
  - verify_bounds=cells
  - measure_capacity=cells
  - compare_support_vector_rbf=rbf
  - compare_classical_rbf=rbf
group-components: [cells=6]
