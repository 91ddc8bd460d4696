"""Who owns each conversation, according to the lease on disk."""

import time
from collections.abc import Mapping

from lab.agents.optional import storage
from lab.conductor.processes.servers import Server
from lab.conductor.sessions.conversations import Conversation
from lab.conductor.setup import Setup
from lab.conductor.waiting.clock import Clock
from lab.history.records import LeaseRead

_STOCK_START_S = 10.0


class Leases:
    def __init__(self, setup: Setup, servers: Mapping[str, Server], clock: Clock) -> None:
        self._setup, self._servers, self._clock = setup, servers, clock
        self._adapter = setup.adapter if isinstance(setup.adapter, storage.Leases) else None
        self._holders: dict[str, tuple[Server, int]] = {}  # by the id in a lease: the server, and which of its lives
        self._last: dict[str, Server | None] = {}
        self._past: set[tuple[str, Server, int]] = set()  # conversation, owner and its life

    def owner(self, conversation: Conversation, *, claimant: Server | None = None) -> Server | None:
        """Return the lease's holder, if there is one and it is alive. An old lease names no process: a new holder in
        one is taken for the `claimant`, the server that was just used."""
        lease = self._read(conversation)
        if lease is None:
            return None
        alive = [each for each in self._servers.values() if each.alive]
        by_pid = next((each for each in alive if lease.pid and each.own_pid == lease.pid), claimant)
        if by_pid:
            self._holders.setdefault(lease.owner, (by_pid, by_pid.life))
        server, life = self._holders.get(lease.owner, (None, 0))
        return server if server and server.alive and server.life == life else None

    def is_held(self, conversation: Conversation) -> bool:
        return self._read(conversation) is not None

    def note(self, conversation: Conversation, *, claimant: Server | None = None) -> bool:
        """Record the lease, where there are servers to share it. True if it has changed hands."""
        if len(self._servers) < 2 or not conversation.declared:
            return False
        return self._record(conversation, claimant)

    def note_if_aged(self, conversation: Conversation) -> None:
        """Record the lease if the run has lasted so long that it would have lapsed, had nobody renewed it."""
        shortest_s = min(server.lease.seconds for server in self._servers.values())
        if 0 < shortest_s < self._clock.journal.entries[-1].t:
            self._record(conversation, None)

    def _record(self, conversation: Conversation, claimant: Server | None) -> bool:
        owner = self.owner(conversation, claimant=claimant)
        self._clock.record(LeaseRead(conversation.name, owner.name if owner else None, self._remaining_s(conversation)))
        before, self._last[conversation.name] = self._last.get(conversation.name), owner
        if owner:
            self._past.add((conversation.name, owner, owner.life))
        return owner is not before

    def successor(self, conversation: Conversation, server: Server) -> Server | None:
        """Return the server that has taken the conversation from this one."""
        owner = self._last.get(conversation.name)
        return owner if owner is not server and (conversation.name, server, server.life) in self._past else None

    async def let_lapse(self, conversations: list[Conversation]) -> None:
        """Wait for short leases to run out, as they do during a stock start. A forked server starts sooner, would find
        one still held, and so would give another verdict."""
        remaining = [self._remaining_s(each) or 0.0 for each in conversations]
        if short := [seconds for seconds in remaining if 0 < seconds <= _STOCK_START_S]:
            await self._clock.pass_time(max(short) + 0.01)

    def _remaining_s(self, conversation: Conversation) -> float | None:
        lease = self._read(conversation)
        return round(lease.expires_at - time.time(), 3) if lease else None

    def _read(self, conversation: Conversation) -> storage.Lease | None:
        return self._adapter.read_lease(self._setup.folder_of(conversation.id)) if self._adapter else None
