"""Draws a configuration for a generated schedule: a condenser, hooks, a sub-agent, other ways to cause its effects.

Nothing here changes which of its replies the main agent gets when, so every barrier is still reached.
"""

import random
from typing import Any

from faultlab import language

_ROUTE = "POST /api/conversations/${conversation}"
_UNMET = '{"score": 0.5, "complete": false, "missing": "the rest"}'
_HOOKS = {
    "pre_tool_use": "! grep -q forbidden || exit 2",
    "post_tool_use": "true",
    "user_prompt_submit": "true",
    "session_start": "true",
    "stop": "true",
}


def configure(draft: language.Draft, rng: random.Random) -> None:
    forks = {step.get("fork") for step in draft["steps"]}
    for name, spec in draft["conversations"].items():
        if name not in forks and rng.random() < 0.75:
            _Drawing(spec, rng).draw()
    main = draft["conversations"]["main"]
    if "servers" not in draft and not any("delete" in step for step in draft["steps"]):
        _add_requests(draft["steps"], main, rng)


class _Drawing:
    def __init__(self, spec: dict[str, Any], rng: random.Random) -> None:
        self._spec, self._rng = spec, rng
        self._calls = [call for reply in spec["replies"] for call in reply.get("calls", ())]
        self._agent: dict[str, Any] = {}
        self._settings: dict[str, Any] = {}

    def _chance(self, share: float) -> bool:
        return self._rng.random() < share

    def draw(self) -> None:
        if self._chance(0.4):
            self._condense()
        if self._chance(0.25):
            self._settings["autotitle"] = True
        if self._chance(0.35) and "terminal" not in self._spec:
            self._agent["tool_concurrency_limit"] = 4
        if self._chance(0.3):
            self._hook()
        if self._chance(0.3):
            self._delegate()
        if self._chance(0.5):
            self._vary_effects()
        if self._agent:
            self._settings["agent"] = self._agent
        if self._settings:
            self._spec["with"] = self._settings

    def _free_calls(self) -> list[dict[str, Any]]:
        """Return the calls that may be given to a tool which cannot be stopped. Among parallel calls, an interrupt
        waits for such a one, and so would wait for its barrier."""
        effects = [call for call in self._calls if "effect" in call]
        return [call for call in effects if len(call) == 1 or "tool_concurrency_limit" not in self._agent]

    def _condense(self) -> None:
        sizes = {"max_size": self._rng.choice((6, 8, 12)), "keep_first": 1}
        self._agent["condenser"] = {"kind": "LLMSummarizingCondenser", **sizes}
        replies = self._spec["replies"]
        whole = [n for n in range(1, len(replies)) if "calls" in replies[n - 1] and "hold" not in replies[n]]
        if whole and self._chance(0.3):
            replies.insert(self._rng.choice(whole), {"quirk": "context-overflow"})
        if self._chance(0.15):
            replies.append({"for": "summary", "status": 400})

    def _hook(self) -> None:
        moments = self._rng.sample(sorted(_HOOKS), self._rng.randint(1, 3))
        self._settings["hook_config"] = {moment: [{"hooks": [{"command": _HOOKS[moment]}]}] for moment in moments}
        for call in self._calls:
            if "pre_tool_use" in moments and len(call) == 1 and self._chance(0.4):
                call["shell"] = f"${{effect.{call.pop('effect')}}} # forbidden"

    def _delegate(self) -> None:
        if calls := self._free_calls():
            call = self._rng.choice(calls)
            self._spec["replies"].append({"for": "subagent", "calls": [dict(call)]})
            self._spec["tools"] = ["terminal", "task_tool_set"]
            task = {"prompt": f"See to {call['effect']}", "subagent_type": "general-purpose"}
            call.clear()
            call |= {"tool": "task", "arguments": task}

    def _vary_effects(self) -> None:
        via = self._rng.choice(("mcp", "mcp", "file", "terminal"))
        for call in self._free_calls():
            if self._chance(0.7) and (via != "file" or len(call) == 1):
                call["via"] = via
            if self._chance(0.2):
                call["fails"] = True
        if via == "file" and self._chance(0.5):
            self._spec["tools"] = [*self._spec.get("tools", ["terminal"]), "file_editor"]
        if via == "mcp" and self._chance(0.5):
            self._spec["mcp"] = {"desk": {"url": "${mcp}"}}


def _add_requests(steps: list[language.StepDraft], main: dict[str, Any], rng: random.Random) -> None:
    """Add side requests: a switch of model and a question at rest, and last whatever may run the agent."""
    if "with" not in main:
        return
    llm: dict[str, Any] = {
        "model": "openai/second",
        "usage_id": "second",
        "base_url": "${provider}",
        "api_key": "made-up",
    }
    llm |= {"stream": True, "num_retries": 0, "retry_min_wait": 0, "retry_max_wait": 0, **main.get("llm", {})}
    for route, body in ("switch_llm", {"llm": llm}), ("ask_agent", {"question": "How far along are you?"}):
        rests = [place for place, step in enumerate(steps, 1) if step == {"settle": None}]
        if rests and rng.random() < 0.25:
            steps.insert(rng.choice(rests), {"request": f"{_ROUTE}/{route}", "body": body})
    if rng.random() < 0.2:
        main["replies"].append({"for": "judge", "text": _UNMET})
        goal = {"objective": "Finish the job", "max_iterations": rng.choice((1, 3))}
        steps += [{"settle": None}, {"request": f"{_ROUTE}/goal", "body": goal}]
    elif "condenser" in main["with"].get("agent", ()) and rng.random() < 0.4:
        steps += [{"settle": None}, {"request": f"{_ROUTE}/condense"}, {"send": "After the summary"}]
