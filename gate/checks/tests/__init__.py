"""The tests check."""
