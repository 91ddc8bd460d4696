"""The commands that play schedules."""
