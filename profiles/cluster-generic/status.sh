#!/bin/sh
# Prints running, success or failed for a Slurm job, and on stderr why it failed. Usage: status.sh ID
id=${1%%;*} # sbatch may add ";cluster"
log=results/cluster_logs/$id.log

fail() {
    echo "Slurm job $id $1. Its log is $log." >&2
    grep -s 'slurmstepd.*error' "$log" >&2
    echo failed
}

answer=$(squeue --noheader --states=all --jobs="$id" --format="%T %r" 2>&1)
case $?:$answer in
0:?*) ;;
0: | *"Invalid job id"*)
    # The queue forgets a job some minutes after its end, and not every cluster keeps accounts.
    answer=$(sacct --noheader --allocations --parsable2 --jobs="$id" --format=State 2>/dev/null)
    ;;
127:*) echo "$answer" >&2 && exit 1 ;;
*) echo "No status of Slurm job $id for now: $answer" >&2 && echo running && exit ;;
esac
answer=$(echo "$answer" | tail -n 1)

case $answer in
COMPLETED*) echo success ;;
BOOT_FAIL* | CANCELLED* | DEADLINE* | FAILED* | NODE_FAIL* | OUT_OF_MEMORY* | PREEMPTED* | \
    REVOKED* | SPECIAL_EXIT* | TIMEOUT*)
    fail "ended as ${answer%% *}"
    ;;
"PENDING PartitionConfig" | "PENDING Partition"*Limit | "PENDING "*Max*PerJob* | \
    "PENDING BadConstraints")
    scancel "$id"
    fail "asks for more than it can ever get (${answer#* })"
    ;;
"")
    if grep -qsx "The submission succeeded." "$log"; then
        echo success
    else
        fail "left the queue unfinished"
    fi
    ;;
*) echo running ;;
esac
