#!/bin/bash
# One shard of a run. Arguments: the number of shards, their folder, and the `run` command.
shards=$1 folder=$2
shift 2

# Slurm warns of the time limit with USR1. The task then stops, and goes back into the queue.
out_of_time=
trap 'out_of_time=yes; kill "$run"' USR1

# In the background, as the shell runs a trap only while it waits.
"$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$folder/$SLURM_ARRAY_TASK_ID" --resume &
run=$!
wait "$run"
status=$?

# The bound ends a task whose next case never fits into the time limit.
if [ -n "$out_of_time" ] && [ "${SLURM_RESTART_COUNT:-0}" -lt 100 ]; then
  wait
  scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
fi
exit "$status"
