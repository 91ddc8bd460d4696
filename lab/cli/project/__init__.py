"""The commands that set up and tend a project."""
