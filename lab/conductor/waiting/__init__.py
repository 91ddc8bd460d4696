"""Barriers, points and every bounded wait."""
