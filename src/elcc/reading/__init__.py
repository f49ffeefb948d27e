"""From users' files to a corpus."""
