"""One playing of one step."""

from dataclasses import dataclass, field

import trio

from lab.conductor.bench import Bench
from lab.conductor.processes.servers import Server
from lab.conductor.sessions.conversations import Conversation
from lab.conductor.waiting.settling import ConversationWaiter
from lab.schedule.steps import Direct, Step


@dataclass(frozen=True)
class StepContext:
    bench: Bench
    step: Step
    lane: str
    backgrounds: dict[str, list[trio.Event]] = field(default_factory=dict)  # each is set when its step is done
    in_when: bool = False
    repeat: int = 0  # counts up under `times`
    issued: trio.Event = field(default_factory=trio.Event)  # set once only the server's answer is left to wait for
    answered: trio.Event = field(default_factory=trio.Event)  # set once only the lab's own looking is left

    @property
    def conversation(self) -> Conversation:
        conversations = self.bench.conversations
        return conversations[self.step.conversation or next(iter(conversations))]

    @property
    def server(self) -> Server:
        return self.bench.servers[self.step.server or next(iter(self.bench.servers))]

    @property
    def headers(self) -> dict[str, str]:
        """Return a request's headers. The step's own replace the server's, and an empty one is not sent."""
        own = self.step.headers if isinstance(self.step, Direct) else {}
        merged = {name.lower(): self.conversation.expand(value) for name, value in own.items()}
        merged = {name: value for name, value in self.server.headers.items() if name.lower() not in merged} | merged
        return {name: value for name, value in merged.items() if value}

    def waiter(self) -> ConversationWaiter:
        return ConversationWaiter(
            self.bench, self.conversation, self.server if self.step.server else None, in_when=self.in_when
        )
