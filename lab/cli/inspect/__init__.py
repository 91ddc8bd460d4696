"""The commands that read what is stored or shipped."""
