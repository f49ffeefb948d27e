"""Planning and running jobs, here or on Slurm, and recording them in DVC."""
