#!/bin/bash
# Profiles one step on every node, and merges the nodes' figures: sbatch job.sbatch ./app [ARG...]
# kymo must be on PATH, as after `module load kymo`.
#SBATCH --job-name=kymo
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --time=00:30:00

# Outlives the SIGTERM of the time limit, so that the collectors can still report.
trap : TERM

folder=kymo-$SLURM_JOB_ID
mkdir -p "$folder"
srun kymo run --summary "$folder/node.json" -- "$@"
status=$?

kymo report "$folder" --summary "$folder.json"
exit $status
