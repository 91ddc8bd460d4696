"""Thin commands. Each imports what it needs only when it runs, so `--help` stays quick."""
