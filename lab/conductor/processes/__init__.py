"""The processes of a run: its servers, databases and proxies."""
