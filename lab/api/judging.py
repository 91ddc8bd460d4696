"""`faultlab.judging`: questions about a history, for an oracle of one's own."""

# ruff: noqa: F401
from lab.oracles.shared.context import END, answered, damaged, describe
from lab.oracles.shared.messages import declined_images, waiting_messages
from lab.oracles.shared.ownership import creation, deposed
