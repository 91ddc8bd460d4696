"""Oracles about keeping conversations, secrets and servers apart."""
