"""What the scripted model says and calls."""
