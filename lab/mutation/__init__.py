"""Small regressions of the target, and how many of them the scenarios catch."""
