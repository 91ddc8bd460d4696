"""What the Python servers that host an application of ours have in common."""
