"""The project's folders, its systems, and the jobs that params.yaml describes."""
