"""Serves the peers on the lab's port, in a run or by themselves."""
