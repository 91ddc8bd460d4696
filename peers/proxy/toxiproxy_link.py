"""A link that a Toxiproxy server breaks: client -> Toxiproxy -> an exact link with no faults -> server.

The exact link keeps frame points working, and sees the traffic that shows a fault to have landed.
"""

import contextlib
from collections.abc import Callable
from functools import partial

import trio

from peers import tcp
from peers.hooks import Record
from peers.proxy import toxics
from peers.proxy.exact import AtPiece, ExactLink
from peers.proxy.link import CannotInject, Degradation, Link
from peers.proxy.toxics import Toxic
from peers.proxy.toxiproxy_api import ToxiproxyApi

_PASSES_WITHIN_S = 10.0  # for an opening or a closing to come through Toxiproxy
_CLOSING_S = 1.0  # for a connection that its client has only just closed
_POLL_S = 0.002


class ToxiproxyLink(Link):
    def __init__(
        self,
        name: str,
        *,
        api: ToxiproxyApi,
        upstream: Callable[[], int],
        record: Record,
        frames: Callable[[], AtPiece] | None = None,
    ) -> None:
        super().__init__(name, record)
        self._api, self._proxy = api, ""
        self._witness = ExactLink(name, upstream=upstream, record=record, frames=frames, on_traffic=self._saw)
        self._toxics: list[Toxic] = []
        self._changing = trio.Lock()
        self._reached = trio.Event()
        self._confirmed: set[str] = set()  # the faults that have been read back

    async def serve(self, *, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        async with trio.open_nursery() as nursery:
            await nursery.start(self._witness.serve)
            try:
                proxy = await trio.to_thread.run_sync(self._api.create, self._witness.port)
                self._proxy, self.port = proxy.name, proxy.port
                await self._try_out()
                task_status.started()
                await trio.sleep_forever()
            except CannotInject as error:
                failure = error  # raised below, where the nursery cannot wrap it in a group
                nursery.cancel_scope.cancel()
            finally:
                with trio.CancelScope(shield=True), contextlib.suppress(CannotInject):
                    if self._proxy:
                        await trio.to_thread.run_sync(self._api.remove, self._proxy)
        raise failure

    async def cut(self, how: str, *, inside: bool = False) -> None:
        wanted = toxics.for_cut(how, inside=inside)
        async with self._changing:
            if how == "reset" and not await self._gone(self._witness.connections, _CLOSING_S):
                raise toxics.refusal(
                    "gives a clean end, not a reset, on an open connection (`how: close` asks for that)"
                )
            were_open = self._witness.connections
            if not self.silent:  # lifting a delay first would let through what the cut should lose
                wanted = self._toxics + wanted
            self.cut_by = how
            await self._inject("cut", how, wanted)
            if not await self._gone(were_open, _PASSES_WITHIN_S):
                raise CannotInject(f"Toxiproxy left a connection open for {_PASSES_WITHIN_S:g} s")
            if were_open:
                self._landed("cut", "on an open connection")

    async def degrade(self, degradation: Degradation) -> None:
        wanted = toxics.for_degradation(degradation)
        async with self._changing:
            self.degradation = degradation
            # Under a cut nothing passes, and the heal that ends the cut ends this too.
            await self._inject("degrade", str(degradation), self._toxics if self.cut_by else wanted)
            if degradation.lose == "everything" and self._witness.connections:
                self._landed("degrade", "on an open connection")  # requests vanish before the witness

    async def heal(self) -> None:
        async with self._changing:
            # Toxiproxy dials before it applies a toxic, so whoever has felt the fault is at the witness's door.
            self._witness.accept_waiting()
            self._confirmed.clear()
            await self._change([])
            self._healed()

    async def _inject(self, fault: str, detail: str, wanted: list[Toxic]) -> None:
        """The journal must have the fault before its consequences; it can land only once it has been read back."""
        self._confirmed.discard(fault)
        self._faulted(fault, f"{detail}, by Toxiproxy")
        await self._change(wanted)
        self._confirmed.add(fault)

    async def _change(self, wanted: list[Toxic]) -> None:
        # Removing a `timeout` closes the connections that it was on.
        closes = wanted != self._toxics and any(each.type == "timeout" for each in self._toxics)
        doomed = self._witness.connections if closes else frozenset()
        await trio.to_thread.run_sync(partial(self._api.change, self._proxy, old=self._toxics, new=wanted))
        self._toxics = wanted
        await self._gone(doomed, _PASSES_WITHIN_S)

    def _saw(self, traffic: str) -> None:
        self._reached.set()
        lose = self.degradation and self.degradation.lose
        if self.cut_by:
            if traffic == "connection" and "cut" in self._confirmed:
                self._landed("cut", "on a new connection")
        elif "degrade" in self._confirmed:
            if traffic == "answer":
                self._landed("degrade", "an answer was lost" if lose else "on an answer")
            elif lose == "everything":
                self._landed("degrade", "on a new connection")

    async def _gone(self, connections: frozenset[object], within_s: float) -> bool:
        with trio.move_on_after(within_s):
            while connections & self._witness.connections:
                await trio.sleep(_POLL_S)
        return not connections & self._witness.connections

    async def _try_out(self) -> None:
        """A Toxiproxy in a container may publish its API and have a loopback of its own."""
        with trio.move_on_after(_PASSES_WITHIN_S), contextlib.suppress(OSError):
            async with await tcp.connect(self.port):
                await self._reached.wait()
        if not self._reached.is_set():
            raise CannotInject(
                f"the proxies of the Toxiproxy at {self._api.address} do not reach the lab; "
                "it must share the lab's loopback (in a container: host networking)"
            )
        await self._gone(self._witness.connections, _PASSES_WITHIN_S)
