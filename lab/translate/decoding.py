"""Feeds a run's records to its adapter's decoder. The conductor does so as they are written, and `check` afterwards."""

from collections.abc import Iterator
from typing import Any, cast

from lab.agents.decoder import Decoder, Raw, RawKind, Seen, SeenStatus
from lab.errors import Blocked, unknown
from lab.history.kinds import Op, StatusName
from lab.history.records import ConversationDeclared, Followed, ServerChanged
from peers.clients import records as clients


class Decoding:
    def __init__(self, decoder: Decoder) -> None:
        self.decoder, self._seq = decoder, 0
        self._statuses: dict[str, dict[str, StatusName]] = {}  # by running server, and by conversation
        self._calls: dict[int, clients.CallInvoked] = {}
        self._confirms: dict[str, bool] = {}  # by conversation

    def status(self, server: str, conversation: str) -> StatusName | None:
        return self._statuses.get(server, {}).get(conversation)

    def read(self, seq: int, record: object) -> Iterator[tuple[str, Seen, bool]]:
        """Yield each thing that a record says, with its server, and whether it is that server's first status.

        A status counts only if it is a change, and its server is still there to have it.
        """
        raw = self.raw(seq, record)
        if raw is None:
            return
        for seen in self.decoder.read(raw):
            if not isinstance(seen, SeenStatus):
                yield raw.server, seen, False
            elif seen.conversation not in self._confirms:
                raise Blocked(
                    f"the decoder gave a status for an {unknown('conversation', seen.conversation, self._confirms)}"
                )
            elif raw.server in self._statuses and (before := self.status(raw.server, seen.conversation)) != seen.status:
                self._statuses[raw.server][seen.conversation] = seen.status
                yield raw.server, seen, before is None

    def raw(self, seq: int, record: object) -> Raw | None:
        """Return what a decoder is shown of a record. Each record of a run must come here once, in order."""
        self._seq = seq
        match record:
            case clients.LineHeard(server, text, call) if call in self._calls:
                return self._of_call("line", call, text=text)
            case clients.LineHeard(server, text):
                return Raw(kind="heard", server=server, text=text)
            case clients.LineSent(server, text):
                return Raw(kind="sent", server=server, text=text)
            case clients.CallInvoked():
                self._calls[seq] = record
            case clients.CallEnded(call, "ok"):
                return self._of_call("accepted", call, text=record.body)
            case clients.RequestOpened(call):
                return self._of_call("opened", call)
            case clients.RequestAnswered(call, status):
                return self._of_call("head", call, status=status)
            case clients.RequestClosed(call, how):
                return self._of_call("closed", call, text=how)
            case clients.Polled(server, name, path, body):
                return Raw(kind="polled", server=server, conversation=name, path=path, text=body)
            case Followed(server, name, own_id):
                confirm = self._confirms[name]
                return Raw(kind="followed", server=server, conversation=name, conversation_id=own_id, confirm=confirm)
            case ConversationDeclared():
                self._confirms[record.conversation] = record.confirm == "always"
            case ServerChanged(server, "starting"):
                self._statuses[server] = {}
                return Raw(kind="started", server=server)
            case ServerChanged(server, "exited"):
                self._statuses.pop(server, None)
        return None

    def _of_call(self, kind: RawKind, call: int, **fields: Any) -> Raw:
        invoked = self._calls[call]
        name, op = invoked.conversation or "", cast(Op | None, invoked.op)
        fields |= {"server": invoked.server, "conversation": name, "path": invoked.path}
        return Raw(kind=kind, call=call, record=self._seq, op=op, **fields)
