# shellcheck shell=bash
# The job launcher. For a cluster, use "utils/slurm.py --mem 4G" or "utils/sge.py --mem 4G".
export cmd="utils/run.py"
