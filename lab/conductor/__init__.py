"""Plays one schedule: barriers, steps and faults."""
