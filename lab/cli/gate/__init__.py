"""The commands of the admission gate."""
