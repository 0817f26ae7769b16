"""The stages check."""
