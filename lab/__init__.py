"""The lab itself. Private: programs use the `faultlab` command."""
