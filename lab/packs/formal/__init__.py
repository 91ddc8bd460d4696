"""Formal models, whose traces become schedules."""
