"""Install, start and end a target's processes."""
