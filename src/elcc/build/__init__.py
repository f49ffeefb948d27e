"""Building many variants at once: on this machine's cores and GPUs, or on Slurm."""
