"""The journal, the facts drawn from it, and the store."""
