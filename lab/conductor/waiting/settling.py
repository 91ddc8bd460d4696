"""Waiting for a conversation: to reach a status, and to come to rest."""

from collections.abc import Callable

import trio

from lab.agents.runs import RunTracker
from lab.conductor.bench import Bench
from lab.conductor.processes.servers import Server
from lab.conductor.sessions.conversations import Conversation
from lab.conductor.sessions.feed import Feed
from lab.conductor.sessions.observers import Observer
from lab.conductor.waiting.clock import GRACE_S, PATIENCE_S
from lab.conductor.waiting.idleness import until_idle, until_saved
from lab.history.kinds import RUN_OPS, WAITING
from lab.oracles.shared.stalls import IDLE_CPU_SHARE
from peers.clients.consumer import Consumer

_LONGEST_BACKOFF_S = 30
_REASONS = {
    "when": "the steps of a 'when' are still running",
    "provider": "a provider request is open",
    "effect": "an effect is open",
    "call": "a call is unanswered",
    "server": "the server is starting or stopping",
    "silent": "the server has not said the conversation's status",
    "running": "it is still running",
    "starting": "a run was accepted and has not started",
    "ending": "the server has not let go of its run",
    "": "nothing is under way",
}


class ConversationWaiter:
    """The waits on one conversation, seen through `server` or wherever it lives. `in_when`: a `do` step waits."""

    def __init__(
        self, bench: Bench, conversation: Conversation, server: Server | None = None, *, in_when: bool = False
    ) -> None:
        self._bench, self._conversation, self._chosen, self._in_when = bench, conversation, server, in_when
        self._tried: tuple[str, int] | None = None

    @property
    def _server(self) -> Server:
        """Return the server to ask. A deposed one never says that its run has ended, so the new owner speaks."""
        server = self._chosen or self._bench.home_of(self._conversation)
        return self._bench.leases.successor(self._conversation, server) or server

    @property
    def _activity(self) -> RunTracker | None:
        feed = self._conversation.feeds.get(self._server.name)
        return feed.activity if feed and feed.live and not self._conversation.deleted else None

    def seen(self) -> str:
        status = self._activity and self._activity.status
        said = f"the status is {status}" if status else "no server gives its status"
        return f"{said}, and {_REASONS[self.unsettled()]}"

    async def status(self, within_s: float) -> str | None:
        with trio.move_on_after(within_s):
            await self._until(lambda: not self._activity or self._activity.status)
            await self._sync()
        return self._activity.status if self._activity else None

    async def reach(self, status: str, within_s: float) -> bool:
        bench, conversation = self._bench, self._conversation

        def reached() -> bool:
            activity = self._activity
            if activity is None or status in activity.reached:
                return activity is not None
            asked = any(conversation.open_calls[op] for op in RUN_OPS)
            return activity.status == status and not (asked or activity.starting or activity.doubtful)

        def let_go() -> bool:
            activity = self._activity
            held = any(not each.point.startswith("frame/") for each in bench.points.holding("", conversation.name))
            if held or bench.work.kinds_of(conversation.name):
                return True
            return not (activity and activity.in_run and activity.status == status)

        timer = bench.clock.stopwatch("status", within_s, conversation.name)
        with trio.move_on_after(within_s):
            await self._until(lambda: reached() or self.is_over())
        met = reached()
        if met and status != "running":
            with trio.move_on_after(GRACE_S if self._has_deaf_observer() or status == "paused" else within_s):
                await self._wait_until_quiet(self._server, self._activity, let_go)
        await self._let_it_save()
        return timer.stop(True, status) if met else timer.stop(False, status, reason=self.unsettled(), seen=self.seen())

    async def settle(self, within_s: float) -> bool:
        bench = self._bench
        timer = bench.clock.stopwatch("settle", within_s, self._conversation.name)
        with trio.move_on_after(within_s) as scope:
            while True:
                await self._until(lambda: self.unsettled() in ("", "ending"))
                await self._wait_until_quiet(self._server, self._activity, lambda: self.unsettled() != "ending")
                fired = bench.points.whens_fired
                await self._sync()
                await self._wait_for_a_late_run()
                for feed in list(self._conversation.feeds.values()):
                    await self._wait_for_the_deposed(feed)
                await self._wait_for_pending_work()
                await self._wait_for_unseen_work()
                await self._let_it_save()
                if not self.unsettled():
                    await self.let_observers_catch_up()
                    if fired == bench.points.whens_fired and not self.unsettled():
                        break
        if not scope.cancelled_caught:
            return timer.stop(True)
        reason = self.unsettled()
        return timer.stop(False, reason=reason or "observer", seen=self.seen() if reason else "an observer is behind")

    def unsettled(self) -> str:
        """Return why the conversation is not at rest, as a key of _REASONS."""
        bench, conversation, activity = self._bench, self._conversation, self._activity
        if bench.points.whens_running and not self._in_when:
            return "when"
        if work := bench.work.kinds_of(conversation.name):
            return max(work)
        if conversation.open_calls.total() or self.owes_approval():
            return "call"
        if self._server.alive and not self._server.up:
            return "server"
        if activity and activity.in_run:
            if activity.status == "running" or activity.queued:
                return "starting" if activity.queued else "running"
            # Letting go waits for every subscriber, so it cannot be awaited while the lab holds one up.
            posting = bench.webhooks.manner == "slow" or bench.points.holding("webhook/", conversation.name)
            return "" if posting or self._has_deaf_observer() else "ending"
        if activity and activity.starting:
            return "starting"
        return "silent" if activity and not activity.status else ""

    def owes_approval(self) -> bool:
        """Return whether the agent asks for an approval that the schedule leaves to the lab."""
        conversation, server = self._conversation, self._server
        if not (self._bench.setup.turns_are_calls and conversation.spec.confirm == "never" and server.up):
            return False
        return conversation.declared and server.connection.session.has_new_question(conversation.handle())

    def is_over(self) -> bool:
        """Return whether nothing more can happen until the next step. That can be told only where turns are calls."""
        bench, conversation = self._bench, self._conversation
        is_alone = not (self._in_when or bench.lanes > 1 or conversation.out_of_sight)
        return bench.setup.turns_are_calls and is_alone and not self.unsettled()

    async def _let_it_save(self) -> None:
        if self._bench.setup.turns_are_calls and self._activity and self._activity.status == WAITING:
            await until_saved(self._bench, self._server)

    async def _wait_for_unseen_work(self) -> None:
        if self._conversation.out_of_sight and self._server.up and not self.unsettled():
            await self._bench.clock.until(self.unsettled, max(0.0, self._server.recovers_until - trio.current_time()))
            await until_idle(self._bench, self._server, self.unsettled)
            self._conversation.out_of_sight = bool(self.unsettled())

    async def _until(self, condition: Callable[[], object]) -> None:
        """Wait for a condition, following the conversation across restarts. The caller bounds it."""

        def moved() -> bool:
            return self._server.up and self._tried != (self._server.name, self._server.life)

        while True:
            if moved():
                self._tried = (self._server.name, self._server.life)
                await self._bench.feed(self._conversation, self._server)
            await self._bench.clock.until(lambda: condition() or moved())
            if not moved():
                return

    async def _sync(self) -> None:
        if feed := self._conversation.feeds.get(self._server.name):
            await self._bench.sync(feed)

    async def _wait_for_a_late_run(self) -> None:
        activity = self._activity
        if activity and activity.doubtful:
            timer = self._bench.clock.stopwatch("run_start", PATIENCE_S, self._conversation.name)
            if not timer.stop(await self._bench.clock.until(lambda: not activity.doubtful, PATIENCE_S)):
                activity.give_up_doubt()

    async def _wait_for_pending_work(self) -> None:
        """Wait until the pending work shows itself, or the server falls quiet without it."""
        pending, server = self._conversation.pending.work, self._server
        if self._activity and self._activity.status == "waiting_for_confirmation" and not pending & {"goal", "title"}:
            return  # a sub-agent's task has yet to be approved
        while pending and not self.unsettled():
            used_s = server.cpu_s()
            woke = await self._bench.clock.until(lambda: not pending or self.unsettled(), GRACE_S)
            if not woke and server.cpu_s() - used_s < IDLE_CPU_SHARE * GRACE_S:
                pending.clear()

    async def _wait_for_the_deposed(self, feed: Feed) -> None:
        if feed.live and not feed.server.frozen and self._bench.leases.successor(self._conversation, feed.server):
            feed.activity.ends_silently = True
            await self._wait_until_quiet(feed.server, feed.activity, lambda: not (feed.live and feed.activity.busy))

    async def _wait_until_quiet(self, server: Server, activity: RunTracker | None, over: Callable[[], object]) -> None:
        """Wait until `over`, or until the server has done nothing for a while. A deposed server, and some old releases,
        never say that they have let go of a run. The caller bounds it."""
        bench = self._bench

        def occupied() -> bool:
            return bool(bench.work.kinds_of(self._conversation.name)) or bench.holds(server)

        while activity and not over():
            await bench.clock.until(lambda: over() or not occupied())
            used_s, quiet_s = server.cpu_s(), GRACE_S if activity.ends_silently else PATIENCE_S
            woke = await bench.clock.until(lambda: over() or occupied(), quiet_s)
            if not woke and server.cpu_s() - used_s < IDLE_CPU_SHARE * quiet_s:
                activity.give_up_run()

    def _observers(self) -> list[Observer]:
        return [each for each in self._bench.observers.values() if each.conversation is self._conversation]

    def _has_deaf_observer(self) -> bool:
        return any(each.socket and each.socket.deaf and each.connected for each in self._observers())

    async def let_observers_catch_up(self) -> None:
        for observer in self._observers():
            await self._catch_up(observer)

    async def _catch_up(self, observer: Observer) -> None:
        """Wait for an observer to catch up, unless the lab itself holds it up: then nothing is held against it."""
        bench, socket, link = self._bench, observer.socket, self._bench.links[observer.name]

        def held() -> bool:
            parked = bench.points.holding(f"frame/{observer.name}/")
            gone = not observer.connected or observer.socket is not socket or self._conversation.deleted
            gone |= bool(bench.leases.successor(self._conversation, observer.server))
            return gone or bool(parked) or link.silent or bool(socket and socket.deaf) or bench.holds(observer.server)

        if socket is None or held():
            return
        position, ids = observer.expected()
        if observer.gave_up_at == position:
            return
        patience_s = PATIENCE_S + link.delay_s
        if isinstance(socket, Consumer):  # it doubles its wait after each failure, so may wait as long as it has failed
            patience_s += min(_LONGEST_BACKOFF_S, trio.current_time() - socket.began_at)
        timer = bench.clock.stopwatch("caught_up", patience_s, self._conversation.name)
        read = -1
        while read != socket.bytes_read and not (held() or observer.has(position, ids)):
            read = socket.bytes_read
            await bench.clock.until(lambda before=read: socket.bytes_read != before or held(), patience_s)  # type: ignore[misc]
        if not held():
            await bench.flush(socket, observer.server, patience_s)
        if not held() and not timer.stop(observer.has(position, ids), observer.name, ref=position):
            observer.gave_up_at = position
