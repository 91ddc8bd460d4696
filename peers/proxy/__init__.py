"""The exact proxy."""
