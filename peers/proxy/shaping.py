"""When a degraded link passes on an answer's bytes, and in what pieces."""

import random
from collections import deque
from collections.abc import Callable

import trio

from peers import tcp
from peers.proxy.link import Degradation

_PACED_PIECES_PER_S = 50
_MOST_BYTES_IN_FLIGHT = 4 * 2**20


class Shaper:
    """Carries one connection's answers from `source` to `sink`, under whatever `degradation` gives at the time.

    Slices end at offsets that depend on the seed alone, however the sender's writes happened to be joined.
    """

    def __init__(
        self,
        source: trio.abc.ReceiveStream,
        sink: trio.abc.SendStream,
        degradation: Callable[[], Degradation | None],
        seed: str,
    ) -> None:
        self._source, self._sink, self._degradation = source, sink, degradation
        self._jitters, self._slices = random.Random(f"{seed}/jitter"), random.Random(f"{seed}/slice")
        self._in_flight: deque[tuple[float, bytes | Exception]] = deque()  # by arrival; b"" is the end
        self._bytes_in_flight = self._left_in_slice = 0
        self._waiting = trio.CancelScope()
        self._paced_until = 0.0

    def changed(self) -> None:
        """The degradation is another: what the old one is holding back goes on at once."""
        self._waiting.cancel()
        self._left_in_slice, self._paced_until = 0, 0.0

    async def receive(self, on_delay: Callable[[], None]) -> bytes:
        """The source's next bytes, once their latency has passed. Empty at its end."""
        if not self._in_flight:
            await self._read()
        arrived, data = self._in_flight[0]
        if (fault := self._degradation()) and (fault.latency_s or fault.jitter_s):
            if isinstance(data, bytes) and data:
                on_delay()
            delay_s = fault.latency_s + self._jitters.uniform(-1, 1) * fault.jitter_s
            with trio.CancelScope(deadline=arrived + delay_s) as self._waiting:
                # Bytes that come meanwhile must age meanwhile, or each would wait for the one before as well.
                while self._bytes_in_flight < _MOST_BYTES_IN_FLIGHT and not self._ended:
                    await self._read()
                await trio.sleep_forever()
        self._in_flight.popleft()
        if isinstance(data, Exception):
            raise data
        self._bytes_in_flight -= len(data)
        return data

    async def send(self, data: bytes) -> None:
        view = memoryview(data)
        self._paced_until = max(self._paced_until, trio.current_time())
        while view:
            size, fault = len(view), self._degradation()
            if fault and fault.bytes_per_s:
                size = min(size, max(1, fault.bytes_per_s // _PACED_PIECES_PER_S))
            if fault and fault.slice_bytes:
                self._left_in_slice = self._left_in_slice or self._slices.randint(1, fault.slice_bytes)
                size = min(size, self._left_in_slice)
                self._left_in_slice -= size
            if fault and fault.bytes_per_s:
                # Against a running deadline, so that the timer's overshoots do not add up.
                self._paced_until = (self._paced_until or trio.current_time()) + size / fault.bytes_per_s
                with trio.CancelScope() as self._waiting:
                    await trio.sleep_until(self._paced_until)
            await self._sink.send_all(view[:size])
            view = view[size:]

    @property
    def _ended(self) -> bool:
        last = self._in_flight[-1][1]
        return isinstance(last, Exception) or not last

    async def _read(self) -> None:
        data: bytes | Exception
        try:
            data = bytes(await self._source.receive_some())
            self._bytes_in_flight += len(data)
        except tcp.BROKEN as error:
            data = error
        self._in_flight.append((trio.current_time(), data))
