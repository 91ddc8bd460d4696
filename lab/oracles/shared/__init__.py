"""Questions about a history that several oracles ask."""
