"""The corpora at hand: finding them, their state, their tables, and validation."""
