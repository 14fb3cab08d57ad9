#!/usr/bin/env bash
# Measures the job's nodes, burns them in, and checks both results against the winning bid's.
#
#   sbatch --nodes 64 accept.sbatch bid.json [DURATION [CLUSTER_OPTION...]]
#
# For nodes with GPUs, give each GPU a rank: --ntasks-per-node 4 --gpus-per-node 4.
# flopworth must be on the PATH. A burn longer than the default hour needs a longer --time.
#SBATCH --job-name flopworth
#SBATCH --exclusive
#SBATCH --mem 0
#SBATCH --ntasks-per-node 1
#SBATCH --time 3:00:00
set -u
reference=$1 duration=${2:-1h}
output_directory=flopworth-$SLURM_JOB_ID
mkdir "$output_directory" || exit

# Each rank sees all of its node's cores, and flopworth divides them among the ranks.
ranks=(srun --mpi pmix --kill-on-bad-exit --cpu-bind none)

# Their exit statuses are not checked: a failure is recorded in the results file, and accept reports it.
"${ranks[@]}" flopworth cluster "${@:3}" --output "$output_directory/cluster.json"
"${ranks[@]}" flopworth burn --duration "$duration" --output "$output_directory/burn.json"

flopworth accept --reference "$reference" --expect-hosts "$SLURM_JOB_NUM_NODES" \
  "$output_directory/cluster.json" "$output_directory/burn.json" \
  --junit "$output_directory/accept.xml" --html "$output_directory/accept.html"
