# snakemake --profile profiles/cluster-generic; docs/clusters.md says how to adapt it.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  sh profiles/cluster-generic/submit.sh {threads} {resources.mem_mb} {resources.runtime}
cluster-generic-status-cmd: sh profiles/cluster-generic/status.sh
cluster-generic-cancel-cmd: profiles/cluster-generic/cancel.sh
jobscript: jobscript.sh
jobs: 50
local-cores: 2 # Downloads, tables and figures run on the login node.
retries: 2 # Each retry asks for more memory and time.
latency-wait: 60

# One submission holds six cells. Its first attempt takes at most these cores and this memory.
cores: 8
resources: {mem_mb: 16000}
groups:
  - generate_states=cells
  - classify_ridge=cells
  - classify_ordinary_ridge=cells
  - classify_discriminant=cells
  - classify_subspace=cells
  - verify_bounds=cells
  - measure_capacity=cells
  - score_task=task
  - measure_task_capacity=task
  - compare_support_vector_rbf=rbf
  - compare_classical_rbf=rbf
group-components: [cells=6]
