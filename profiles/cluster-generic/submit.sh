#!/bin/sh
# Submits a job script, and prints its id. Usage: submit.sh CORES MEM_MB MINUTES SCRIPT
set -eu
cores=$1 memory=$2 minutes=$3 script=$4

# Snakemake clips every attempt at the cap on memory, where a retry would ask for no more than the
# attempt that was killed. So the nth attempt asks for n times what the first did.
echo "$memory" >>"$script.attempts"
grown=$(($(head -n 1 "$script.attempts") * $(wc -l <"$script.attempts")))
export RESCORE_JOB_CORES="$cores" RESCORE_JOB_MEM_MB="$memory"
memory=$((grown > memory ? grown : memory))

mkdir -p results/cluster_logs
sbatch --parsable --cpus-per-task="$cores" --mem="$memory" --time="$minutes" \
    --output=results/cluster_logs/%j.log "$script"
