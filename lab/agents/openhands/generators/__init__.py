"""Writes schedules from OpenHands' own states, routes and settings."""
