"""The small bugs that could be planted in a source file."""
