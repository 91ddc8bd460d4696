"""Which of a conversation's replies answers which request."""

from collections.abc import Iterator, Sequence

from lab.history.kinds import Actor
from lab.schedule.model import Reply


class Script:
    def __init__(self, replies: Sequence[Reply]) -> None:
        self._named = {reply.actor for reply in replies if reply.actor}
        self._replies = {
            name: _played([reply for reply in replies if (reply.actor or "") == name]) for name in ("", *self._named)
        }

    def name_for(self, actor: Actor, *, configured: bool) -> str:
        """Return the `for` of the replies that answer an actor, or "" for those that have none.

        A conversation with no `for` and no `with` plays its replies to whoever asks, and so does any for a
        sub-agent that has none of its own.
        """
        if actor in self._named:
            return actor
        if actor in ("agent", "subagent") or not (self._named or configured):
            return ""
        return actor

    def next_reply(self, name: str) -> Reply | None:
        return next(self._replies[name], None) if name in self._replies else None


def _played(replies: Sequence[Reply]) -> Iterator[Reply]:
    return (reply for reply in replies for _ in range(reply.times))
