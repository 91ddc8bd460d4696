"""Oracles about what observers are sent."""
