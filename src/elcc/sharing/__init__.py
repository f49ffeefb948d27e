"""Passing corpora on, and fetching the published ones."""
