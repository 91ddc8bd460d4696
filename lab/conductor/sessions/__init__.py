"""The lab as the agent's client: calls, conversations, feeds and observers."""
