"""What an `Agent` may also do. Each part unlocks some steps, contracts or commands."""
