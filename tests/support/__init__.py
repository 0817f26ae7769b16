"""Helpers that drive Gate as users do: real processes in real git repositories."""
