"""Runs a server from an image."""
