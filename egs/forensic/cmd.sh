# shellcheck shell=bash
# The job launcher. For a cluster, use "utils/slurm.py --mem 2G" or "utils/sge.py --mem 2G".
export cmd="utils/run.py"
