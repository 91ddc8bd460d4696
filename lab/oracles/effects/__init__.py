"""Oracles about tools and their effects."""
