"""The documents of the stage gates: handoffs, completion reports, reviews and rubric evaluations."""
