"""The static site for browsing corpora."""
