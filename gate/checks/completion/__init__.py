"""The completion check."""
