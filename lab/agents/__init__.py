"""The seam between the lab and an agent, the kits that make it easy, and the shipped agents."""
