"""Gathers the facts that each check needs. All of a check's I/O happens here."""
