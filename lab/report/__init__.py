"""Results and histories, put into words."""
