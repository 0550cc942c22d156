#!/bin/sh
# properties = {properties}
({exec_job}) && echo "The submission succeeded." # for status.sh, should Slurm forget the job
