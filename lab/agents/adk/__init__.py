"""The API server of Google's Agent Development Kit."""
