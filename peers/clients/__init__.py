"""Clients of the server: REST calls and socket observers."""
