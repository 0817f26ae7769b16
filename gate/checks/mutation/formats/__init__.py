"""Source code with mutants in it."""
