"""Oracles about how runs go and end."""
