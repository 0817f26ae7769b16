"""Checks turn facts into findings. They are pure: no file, process, clock or network."""
