"""The criteria check."""
