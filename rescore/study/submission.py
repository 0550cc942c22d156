"""What the cluster job that this process runs in was given.

Snakemake sizes a submission so that only some of its jobs run at once, and then starts it with no
limit on memory. The Snakefile hands it these limits again.
"""

import os

# The generic profile sets the first of each pair, for any scheduler, and Slurm the second.
_VARIABLES = {
    "_cores": ("RESCORE_JOB_CORES", "SLURM_CPUS_PER_TASK"),
    "mem_mb": ("RESCORE_JOB_MEM_MB", "SLURM_MEM_PER_NODE"),
}


def granted() -> dict[str, int]:
    """By Snakemake's names for the resources. To Slurm, 0 is a whole node, and so no limit."""
    amounts = {
        resource: int(os.getenv(ours) or os.getenv(slurm) or 0)
        for resource, (ours, slurm) in _VARIABLES.items()
    }
    return {resource: amount for resource, amount in amounts.items() if amount}
