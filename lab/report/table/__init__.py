"""The table of `compare`: what the same schedules came to on several agents, as a folder that can be moved."""
