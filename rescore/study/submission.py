"""What the cluster job that this process runs in was given.

Snakemake sizes a submission so that only some of its jobs run at once, and then starts it with no
limit on memory. So the generic profile passes the limits on, and the Snakefile restores them.
"""

import os

_VARIABLES = {"_cores": "RESCORE_JOB_CORES", "mem_mb": "RESCORE_JOB_MEM_MB"}


def granted() -> dict[str, int]:
    """By Snakemake's names for the resources."""
    return {name: int(os.environ[key]) for name, key in _VARIABLES.items() if key in os.environ}
