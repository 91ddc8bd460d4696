"""The HTTP server that the peers and witnesses share."""
