"""What a conversation's settings bind its agent to, in the lab's words. It is journalled with each conversation."""

from msgspec import Struct

from lab.history.kinds import HookMoment


class Configuration(Struct, frozen=True, kw_only=True):
    """Each default says that nothing is known, so that nothing is held against the agent."""

    custom: bool = False  # the schedule passed settings on as they were written, so they may be mistaken
    setup_s: float = 0.0  # how long it may wait for the servers of its tools to start
    model: str | None = None  # as a request names it
    tools: list[str] = []  # some of those that the model must be offered
    absent_tools: list[str] = []  # some of those that it must not be offered
    tool_filter: str | None = None  # a pattern with which the name of each tool must begin
    own_tools: list[str] = []  # those that the filter does not apply to
    max_steps: int | None = None  # in one run
    condenses: bool = False  # when it is asked to, and when a prompt overflows
    max_tokens: int | None = None  # above which it must condense
    hooks: list[HookMoment] = []  # the moments at which a hook must run and be reported
    guarded_tools: list[str] = []  # patterns for the tools whose calls a hook must check
    hook_effects: list[str] = []  # the effects that the commands of its hooks cause
    analyzer: str | None = None  # `model` is the one that takes the model's own rating of an action
    risks: list[str] | None = None  # for a policy that goes by risk, the risks that it confirms
    subagent_policy: bool = False  # some sub-agent has a confirmation policy of its own
    titles: bool = False  # it asks the model for a title
