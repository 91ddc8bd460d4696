"""On whose behalf a request is made. The same code decides it while a run is played, and when it is read again."""

from msgspec import Struct

from lab.agents.optional.details import Actors
from lab.history.kinds import Actor
from peers.provider.script import Prompt, ToolCall


class Asker(Struct, frozen=True):
    actor: Actor = "agent"
    delegation: str | None = None  # for a sub-agent, the tool call that set it its task
    tools: tuple[str, ...] = ()
    opening: str = ""  # the first message in its prompt
    definitions: object = None  # of its tools


class Askers:
    """A record of who makes each request of one conversation and its forks."""

    def __init__(self, actors: Actors) -> None:
        self._actors = actors
        self._tasks: list[tuple[str, str, Asker]] = []  # each task, its tool call, and who made that

    def note(self, call: ToolCall, by: Asker) -> None:
        self._tasks += [(task, call.id, by) for task in self._actors.intent(call.tool, call.arguments).tasks]

    def asker(self, prompt: Prompt) -> Asker:
        """Return who asks. A sub-agent's prompt opens with a task, and so may its parent's."""
        said = prompt.texts("user")
        opening = said[0] if said else ""
        if actor := self._actors.side_actor(prompt):
            return Asker(actor, None, prompt.tools, opening)
        others = [each for each in self._tasks if (each[2].opening, each[2].tools) != (opening, prompt.tools)]
        if any(task == opening for task, _, _ in others):
            latest = next(call_id for task, call_id, _ in reversed(self._tasks) if task in said)
            return Asker("subagent", latest, prompt.tools, opening, prompt.definitions)
        return Asker("agent", None, prompt.tools, opening, prompt.definitions)
