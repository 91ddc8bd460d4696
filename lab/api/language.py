"""`faultlab.language`: a schedule as it is parsed and as it is drafted, for adapters that read or write one."""

# ruff: noqa: F401
from lab.schedule.catalog import SHIPPED, kept_baseline
from lab.schedule.drafts import Draft, StepDraft
from lab.schedule.model import Conversation, Schedule
from lab.schedule.operations import AT_REST, OPERATIONS, Pair, applies
from lab.schedule.shapes import Json
from peers.provider.dialects import DIALECTS
