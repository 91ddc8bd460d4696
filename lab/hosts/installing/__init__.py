"""Fetches Pythons, packages and sources into the cache."""
