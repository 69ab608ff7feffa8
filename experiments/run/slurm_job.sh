#!/bin/sh
# One task of a Slurm job array: slurm_job.sh FOLDER SHARDS ALLOWED SERVICES PERFEXP run MATRIX [FLAG...]
# It runs on the first of its nodes. That one is the client, so that the controller takes nothing from the server.
set -eu
folder=$1 shards=$2 allowed=$3 names=$4
shift 4
nodes=$(scontrol show hostnames "$SLURM_JOB_NODELIST")
client=$(echo "$nodes" | sed -n 1p)
server=$(echo "$nodes" | sed -n 2p)
services='' number=2
for name in $names; do
    number=$((number + 1))
    services="$services$name: {ssh: '$(echo "$nodes" | sed -n ${number}p)'}, "
done
# With exec, the SIGTERM at the time limit reaches perfexp, which restores the hosts.
exec "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --db "$folder/$SLURM_ARRAY_TASK_ID.db" \
    --testbed "{server: {ssh: '$server'}, client: {ssh: '$client'}, ${services:+services: {$services\}, }allow: [$allowed]}"
