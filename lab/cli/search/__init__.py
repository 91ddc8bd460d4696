"""The commands that look for violations and their causes."""
