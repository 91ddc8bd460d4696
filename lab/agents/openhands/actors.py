"""Who asks the model besides the main agent, known by the words that the server puts in their prompts."""

import re

from faultlab import Intent, Prompt, field_of, kinds, load_json

# How a system prompt begins, or in older releases the only message.
_OPENINGS: dict[str, kinds.SideActor] = {
    "You are maintaining a context-aware state summary": "summary",
    "You are a helpful assistant that generates concise, descriptive titles": "title",
    "You are auditing whether a long-running GOAL": "judge",
}
_HOOK_QUESTION = re.compile(r"Evaluate this \w+ hook event")

DEFAULT_ANSWERS: dict[kinds.SideActor, str] = {
    "subagent": "Done.",
    "summary": "The earlier events, in short.",
    "title": "A title",
    "judge": '{"complete": true, "score": 1, "decision": "allow"}',  # for a goal's judge, and for a hook's
    "question": "An answer.",
}


def side_actor(prompt: Prompt) -> kinds.SideActor | None:
    said = prompt.texts("user") or [""]
    opening = prompt.instructions or "".join(prompt.texts("system")) or said[0]
    for words, actor in _OPENINGS.items():
        if opening.startswith(words):
            return actor
    if _HOOK_QUESTION.match(said[0]):
        return "judge"
    return "question" if said[-1].rstrip().endswith("</IMPORTANT>\n</QUESTION>") else None


def approves(answer: str) -> bool | None:
    verdict = load_json(answer)
    decision = field_of(verdict, "decision", str)
    complete = field_of(verdict, "complete", bool)
    return {"allow": True, "deny": False}.get(decision or "") if complete is None else complete


def intent(tool: str, arguments: str) -> Intent:
    if tool == "task":
        return Intent("delegate", [field_of(load_json(arguments), "prompt", str) or ""])
    if tool == "delegate":
        tasks = field_of(load_json(arguments), "tasks", dict) or {}
        return Intent("delegate-lasting", [task for task in tasks.values() if isinstance(task, str)])
    return Intent("set-model" if tool == "switch_llm" else None)
