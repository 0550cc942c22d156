# Jobs that the scheduler kills, for test_slurm.py.

import sys

from rescore.study.runtime.submission import granted

if workflow.remote_exec:
    for name, amount in granted().items():
        workflow.register_resource(name, amount)


rule all:
    input:
        "slow",
        "greedy",
        "cancelled",
        expand("turns/{turn}", turn=range(4)),


rule slow:
    """Its first attempt brings its time limit forward, and oversleeps it."""
    output:
        touch("slow"),
    resources:
        mem_mb=1000,
        runtime=1,
    shell:
        "[ -e tried ] || (touch tried; scontrol update JobId=$SLURM_JOB_ID EndTime=now+2; sleep 200)"


rule greedy:
    """It fits only in the memory of its second attempt."""
    output:
        touch("greedy"),
    resources:
        mem_mb=lambda _, attempt: attempt * 1000,
        runtime=1,
    shell:
        "{sys.executable} -c \"import time; held = b'x' * 1100 * 10**6; time.sleep(5)\""


rule cancelled:
    output:
        touch("cancelled"),
    resources:
        mem_mb=1000,
        runtime=1,
    shell:
        "scancel $SLURM_JOB_ID; sleep 60"


rule take_turns:
    """Two fit under the cap. Each notes how many are running with it."""
    output:
        "turns/{turn}",
    group:
        "cells"
    resources:
        mem_mb=450,
        runtime=1,
    shell:
        "touch {output}.busy; sleep 2; ls turns/*.busy | wc -l > {output}; sleep 1; rm {output}.busy"
