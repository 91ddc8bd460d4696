"""Oracles about what is stored and remembered."""
