"""What `faultlab.py` publishes that has no other home."""
