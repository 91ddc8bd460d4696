"""Ready-made parts of an `Agent`, for the common shapes of agent."""
