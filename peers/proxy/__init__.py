"""The proxies that break links: the exact one, and Toxiproxy."""
