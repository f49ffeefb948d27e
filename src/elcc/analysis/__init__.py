"""Analyses of corpora, a module for each family."""
