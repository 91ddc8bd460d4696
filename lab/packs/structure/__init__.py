"""Checks of a target's layers, routes and OpenAPI document. They inject no fault."""
