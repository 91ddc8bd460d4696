"""Finds violations unaided, makes them small and sure, and dates them: sweep, generate, shrink, bisect."""
