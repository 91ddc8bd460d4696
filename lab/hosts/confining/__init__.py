"""Limits what a process can reach and change."""
