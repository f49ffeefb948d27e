"""MLflow, brought up to date from the runs' files."""
