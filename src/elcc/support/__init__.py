"""Plumbing that knows nothing of corpora: errors, files, progress, tables and child processes."""
