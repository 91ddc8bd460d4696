"""What the server talks to."""
