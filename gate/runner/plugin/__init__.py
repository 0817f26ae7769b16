"""Modules that the project's own pytest loads from this folder."""
