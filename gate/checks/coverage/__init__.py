"""The coverage check."""
