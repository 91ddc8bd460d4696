"""Scripts that run in the target's own Python, with only the standard library."""
