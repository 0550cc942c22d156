# snakemake --profile profiles/slurm; docs/clusters.md says how to adapt it.
__use_yte__: true
__definitions__:
  - from subprocess import getstatusoutput
  # In a checkout, the package beside the Snakefile must be the one that is imported first.
  - import os, sys
  - sys.path.insert(0, os.getcwd())
  # Without this correction, the plugin would wait for ever on a job that preemption has cancelled.
  - from rescore.study.runtime.submission import report_ended_jobs_as_failed
  - report_ended_jobs_as_failed()
executor: slurm
# Where Slurm keeps no accounts, the plugin would wait for sacct's answer for ever.
slurm-status-command: ?"squeue" if getstatusoutput("sacct --jobs=1")[0] else "sacct"
jobs: 50
local-cores: 2 # Downloads, tables and figures run on the login node.
retries: 2 # Each retry asks for more memory and time.
slurm-no-requeue: true # Snakemake retries a preempted job, so Slurm must not run it again too.
latency-wait: 60
slurm-init-seconds-before-status-checks: 5
# default-resources: [slurm_account=..., slurm_partition=...]

# A submission holds six cells. The plugin runs their jobs one after another, so more cores would
# idle, and would make Snakemake ask for too little time.
cores: 1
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
