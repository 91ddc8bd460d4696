"""What is specific to one agent server."""
