"""Starts and ends local processes."""
