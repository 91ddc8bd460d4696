"""One stream of server-sent events that records every event. It stands where a socket would."""

import h11
import trio

from peers import tcp
from peers.clients.records import SocketClosed, SocketOpened
from peers.clients.socket import Socket
from peers.sse import EventCutter, fields_of


class EventStream(Socket):
    def ping(self) -> int:
        """Do nothing: there is no way to ask whether all has been read."""
        return 0

    async def _converse(self) -> SocketClosed:
        try:
            stream = await tcp.connect(self._port, small_buffer=self._small_buffer)
        except OSError as error:
            return SocketClosed(self.id, "refused", reason=str(error))
        headers = {"Host": f"127.0.0.1:{self._port}", "Accept": "text/event-stream", **self._headers}
        request = h11.Request(method="GET", target=self._path, headers=list(headers.items()))
        try:
            await stream.send_all(h11.Connection(h11.CLIENT).send(request))
            return await self._read(stream)
        except tcp.BROKEN:
            return SocketClosed(self.id, "dropped", reason="reset")
        except h11.RemoteProtocolError:
            return SocketClosed(self.id, "dropped", reason="end of stream")
        finally:
            stream.socket.close()

    async def _read(self, stream: trio.SocketStream) -> SocketClosed:
        cutter = EventCutter()
        while not cutter.ended:
            events = cutter.feed(await self._receive(stream))
            if cutter.response and cutter.response.status_code != 200:
                return SocketClosed(self.id, "refused", cutter.response.status_code)
            if cutter.response and not self.opened:
                self.opened = True
                self._record(SocketOpened(self.id))
            for event in events:
                if fields_of(text := event.decode(errors="replace")):
                    self._got(text)
            self._on_change()
        return SocketClosed(self.id, "closed")
