"""Events as the server stores them, and the forms in which people hand them over."""

import json
from datetime import datetime, timedelta

START = datetime(2026, 1, 2, 3, 4, 5)


class Log:
    def __init__(self):
        self.events, self.leaf = [], None
        self.add("SystemPromptEvent")

    def add(self, kind, **fields):
        number = len(self.events)
        stamp = (START + timedelta(seconds=number)).isoformat()
        event = {"id": f"e{number:06}", "timestamp": stamp, "kind": kind, "parent_id": self.leaf, **fields}
        self.events.append(event)
        if kind != "ConversationStateUpdateEvent":
            self.leaf = event["id"]
        return event

    def status(self, value):
        self.add("ConversationStateUpdateEvent", key="execution_status", value=value)

    def say(self, source, text):
        self.add("MessageEvent", source=source, llm_message={"content": [{"text": text}]})
        self.status("running" if source == "user" else "finished")
        return self

    def act(self, command):
        call = f"call{len(self.events)}"
        self.add(
            "ActionEvent", tool_name="terminal", tool_call_id=call, llm_response_id=call, action={"command": command}
        )
        return call

    def turn(self, command, output):
        call = self.act(command)
        self.add(
            "ObservationEvent", tool_name="terminal", tool_call_id=call, observation={"content": [{"text": output}]}
        )
        return self

    def save(self, folder, encoding="utf-8", ending="\n"):
        (folder / "events").mkdir(parents=True)
        for position, event in enumerate(self.events):
            text = json.dumps(event, indent=1).replace("\n", ending)
            (folder / f"events/event-{position:05}-{event['id']}.json").write_bytes(text.encode(encoding))
        return folder


def healthy():
    return Log().say("user", "Ship it").turn("make deploy", "done").say("agent", "Shipped.")


def crashed(command="make deploy", message="Ship it"):
    """The notice of the restart hangs off the user's message."""
    log = Log().say("user", message)
    leaf, call = log.leaf, log.act(command)
    log.status("error")
    log.add("AgentErrorEvent", tool_call_id=call, parent_id=leaf, error="A restart occurred while this tool ran")
    return log.say("user", "What happened?").say("agent", "No idea.")
