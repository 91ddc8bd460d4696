"""Calls to one server. A run lives as long as its request, so to hang up is to interrupt."""

from typing import Any

from faultlab import Ask, Declined, HttpRequest, Session, Wire, field_of
from lab.agents.adk.reading import QUESTION


class Client(Session):
    async def perform(self, ask: Ask, wire: Wire) -> None:
        conversation, app = ask.conversation, "confirming" if ask.conversation.confirm else "plain"
        sessions = f"/apps/{app}/users/user/sessions"
        if ask.op == "create":
            session = {"session_id": conversation.id, "state": {"workspace": str(conversation.workspace)}}
            await wire.http(HttpRequest("POST", sessions, session))
        elif ask.op in ("history", "delete"):
            await wire.http(HttpRequest("GET" if ask.op == "history" else "DELETE", f"{sessions}/{conversation.id}"))
        elif ask.op == "interrupt":
            await wire.hang_up()
        else:
            # A schedule's `with` is merged in. `streaming: false` takes the route that answers at the end.
            body = {"app_name": app, "user_id": "user", "session_id": conversation.id, "streaming": True}
            body |= await self._input(ask, f"{sessions}/{conversation.id}") | dict(conversation.settings)
            streams = bool(body["streaming"])
            await wire.stream(HttpRequest("POST", "/run_sse" if streams else "/run", body), wait=streams)

    async def _input(self, ask: Ask, session: str) -> dict[str, Any]:
        if ask.op == "send":
            return {"new_message": {"role": "user", "parts": [{"text": ask.text}]}}
        if ask.op == "run":
            if not (events := field_of(await self.io.poll(ask.conversation, session), "events", list)):
                raise Declined("there is no invocation to resume")
            return {"invocation_id": field_of(events[-1], "invocationId", str)}
        if ask.conversation.name not in self.io.decoder.asked:
            raise Declined("nothing has been asked")
        invocation, questions = self.io.decoder.asked[ask.conversation.name]
        answer = {"name": QUESTION, "response": {"confirmed": ask.op == "approve"}}
        parts = [{"functionResponse": {"id": each, **answer}} for each in questions]
        return {"new_message": {"role": "user", "parts": parts}, "invocation_id": invocation}
