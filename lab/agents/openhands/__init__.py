"""The only place that knows the OpenHands Agent Server's routes, settings, files and event names."""
