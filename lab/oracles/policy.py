"""Which confirmation policy a conversation was surely under."""

from dataclasses import dataclass

from lab.history.facts import Call, Fact
from lab.history.history import History
from lab.oracles.ownership import creation, deposed


@dataclass(frozen=True)
class Policy:
    name: str
    source: Fact  # the conversation's declaration, or the call that set it

    @property
    def set_by(self) -> str:
        return "route" if isinstance(self.source, Call) else "creation"


def policy(history: History, conversation: str, first: int, last: int) -> Policy | None:
    """None if it may have been another at some moment between the two records."""
    declared = history.conversation(conversation)
    found: Policy | None = Policy(declared.confirm, declared)
    if declared.forked_from:
        fork = creation(history, conversation)
        found = policy(history, declared.forked_from, fork.seq, fork.end_seq or fork.seq) if fork else None
    calls = [call for call in history.calls_of(conversation, "confirm") if call.outcome != "fail" and call.seq < last]
    for number, call in enumerate(calls):
        rivals = [each for each in calls[:number] if each.outcome != "ok" or not each.ended_before(call.seq)]
        sure = call.outcome == "ok" and call.ended_before(first) and all(each.text == call.text for each in rivals)
        if sure and not deposed(history, conversation, call.server, call.seq):
            found = found if found and found.name == call.text else Policy(call.text, call)
        elif found and found.name != call.text:
            found = None
    return found
