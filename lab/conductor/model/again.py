"""A real model that is not shown that its call succeeded calls again. `again: true` makes the scripted one do so."""

from collections.abc import Callable

from lab.translate.call_ids import CallIds
from peers.provider.script import Prompt, ToolCall


class Repeats:
    """The calls of one conversation that may yet be made again. `succeeded` says if a call's tool got its answer."""

    def __init__(self, conversation: str, succeeded: Callable[[str], bool]) -> None:
        self._conversation, self._succeeded = conversation, succeeded
        self._ids = CallIds()
        self._watched: list[ToolCall] = []
        self.unapproved = False  # the model's last answer was a repeat, which the lab approves if it is asked to

    def made(self, call: ToolCall, *, again: bool) -> None:
        self._ids.issue(self._conversation, call)
        if again:
            self._watched.append(call)

    def give_up(self) -> None:
        """Repeat none of the calls so far: they were rejected or cancelled, or have gone into a summary."""
        self._watched, self.unapproved = [], False

    def due(self, prompt: Prompt) -> list[ToolCall]:
        """Return the calls to make again in answer to a prompt. Each is returned only once."""
        shown = {self._ids.in_prompt(message.result_of) for message in prompt.messages if message.result_of}
        due = [call for call in self._watched if not (call.id in shown and self._succeeded(call.id))]
        self._watched = [call for call in self._watched if call not in due]
        self.unapproved = bool(due)
        return due
