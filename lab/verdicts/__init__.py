"""Contracts, signatures, exceptions and results."""
