"""Which confirmation policy a conversation was surely under."""

from dataclasses import dataclass

from lab.history.facts import Call, Conversation, ToolCall
from lab.history.history import History
from lab.oracles.shared.context import lineage
from lab.oracles.shared.ownership import creation, deposed


@dataclass(frozen=True)
class Policy:
    name: str
    source: Conversation | Call  # the conversation's declaration, or the call that set it

    @property
    def risks(self) -> list[str]:
        """Return the risks that it confirms, if it goes by risk."""
        return self.source.risks or []

    @property
    def set_by(self) -> str:
        return "route" if isinstance(self.source, Call) else "creation"


def policy(history: History, conversation: str, first: int, last: int) -> Policy | None:
    """Return the policy that held between two records, or None if it may have been another at some moment."""
    declared = history.conversation(conversation)
    found: Policy | None = Policy(declared.confirm, declared)
    if declared.forked_from:
        fork = creation(history, conversation)
        found = policy(history, declared.forked_from, fork.seq, fork.end_seq or fork.seq) if fork else None
    calls = [call for call in history.calls_of(conversation, "confirm") if call.outcome != "fail" and call.seq < last]
    for number, call in enumerate(calls):
        rivals = [each for each in calls[:number] if each.outcome != "ok" or not each.ended_before(call.seq)]
        sure = call.outcome == "ok" and call.ended_before(first) and all(_same(each, call) for each in rivals)
        if sure and not deposed(history, conversation, call.server, call.seq):
            found = found if found and _sets(call, found) else Policy(call.text, call)
        elif found and not _sets(call, found):
            found = None
    return found


def _same(one: Call, other: Call) -> bool:
    return (one.text, one.risks) == (other.text, other.risks)


def _sets(call: Call, ruling: Policy) -> bool:
    return (call.text, call.risks or []) == (ruling.name, ruling.risks)


def needs_approval(history: History, conversation: str, ruling: Policy, asked: ToolCall) -> bool:
    """Return whether a call surely needs approval. A risk is sure only if the analyzer takes the model's word."""
    declared = history.conversation(conversation)
    if asked.actor != "agent" and (asked.actor != "subagent" or declared.subagent_policy):
        return False
    if ruling.name == "always":
        return True
    calls = [call for name in lineage(history, conversation) for call in history.calls_of(name, "write")]
    chosen = [call for call in calls if call.setting == "security_analyzer" and call.outcome != "fail"]
    sure = any(call.outcome == "ok" and call.ended_before(asked.request) for call in chosen)
    sure |= declared.analyzer == "model"
    return sure and all(call.text == "model" for call in chosen) and asked.risk in ruling.risks


def as_created(history: History, conversation: str, seq: int) -> str | None:
    """Return `as-created` if, at a record, the server had last published the conversation's first policy."""
    servers = {socket.seq: socket.server for socket in history.sockets}
    published = [
        each
        for each in history.settings
        if (each.conversation, each.name) == (conversation, "confirm") and each.seq <= seq
        if not deposed(history, conversation, servers.get(each.socket), each.seq)  # it speaks from a stale memory
    ]
    first = history.conversation(lineage(history, conversation)[-1]).confirm
    return "as-created" if published and published[-1].value == first else None
