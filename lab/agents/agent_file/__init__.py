"""The agent file: any agent, described in YAML and tested as it is."""
