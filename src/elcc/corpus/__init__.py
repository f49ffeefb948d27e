"""The corpus type, its readers and its writer."""
