"""Gate: one deterministic verdict for a change, from evidence."""

__version__ = "1.0.0"
