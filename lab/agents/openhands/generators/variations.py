"""Changes to a generated schedule that use OpenHands' own routes and settings."""

import random

from faultlab import language

_SIDE_REQUESTS: tuple[language.StepDraft, ...] = (
    {"request": "GET /api/conversations/search?sort_order=UPDATED_AT_DESC"},
    {"request": "GET /api/conversations/count?status=finished"},
    {"request": "GET /api/conversations/${conversation}/agent_final_response"},
    {"request": "GET /api/git/changes?path=${workspace}"},
    {"request": "GET /api/file/download-trajectory/${conversation}"},
    {"request": "PATCH /api/conversations/${conversation}", "body": {"title": "Renamed", "tags": {"team": "red"}}},
)
_MODEL_SETTINGS: dict[str, tuple[language.Json, ...]] = {
    "temperature": (0, 1),
    "max_output_tokens": (1, 100_000),
    "max_message_chars": (1, 1_000_000),
    "caching_prompt": (False,),
    "disable_vision": (True,),
    "reasoning_effort": ("none", "low"),
    "log_completions": (True,),
}
_ROUTE = "/api/conversations/${conversation}"
_CHANGES: tuple[language.StepDraft, ...] = (
    {"request": f"PATCH {_ROUTE}", "body": {"title": "\u65e5\U0001f469" * 100}},
    {"request": f"PATCH {_ROUTE}", "body": {"tags": {}}},
    {"request": f"POST {_ROUTE}/secrets", "body": {"secrets": {}}},
    {"request": f"POST {_ROUTE}/secrets", "body": {"secrets": {"LATER": "late-7740b2d36f5c1e9a"}}},
    {"request": f"POST {_ROUTE}/secrets", "body": {"secrets": {"LATER": "anew-36f5c1e9a7740b2d"}}},
    {"request": f"POST {_ROUTE}/security_analyzer", "body": {"security_analyzer": {"kind": "LLMSecurityAnalyzer"}}},
    {"request": f"POST {_ROUTE}/security_analyzer", "body": {"security_analyzer": None}},
)


def _is_there_throughout(draft: language.Draft) -> bool:
    """Return whether no step, in any lane, deletes a conversation or hands it to another server."""
    lanes = [draft["steps"], *(lane for step in draft["steps"] for lane in step.get("concurrently", {}).values())]
    return not any(step.keys() & {"delete", "freeze"} for lane in lanes for step in lane)


def _look_around(draft: language.Draft, rng: random.Random) -> None:
    """Add what a user interface asks beside the events."""
    if _is_there_throughout(draft):
        draft["steps"] += [{"settle": None}, *({**step, "status": 200} for step in rng.sample(_SIDE_REQUESTS, 3))]


def _add_skill(draft: language.Draft, _rng: random.Random) -> None:
    main = draft["conversations"]["main"]
    main.setdefault("files", {})[".openhands/skills/notes.md"] = "---\ntriggers: [message]\n---\nBe brief.\n"
    main.setdefault("with", {}).setdefault("agent", {})["agent_context"] = {"load_project_skills": True}


def _add_analyzer(draft: language.Draft, rng: random.Random) -> None:
    kind = rng.choice(("LLMSecurityAnalyzer", "PatternSecurityAnalyzer"))
    draft["conversations"]["main"].setdefault("with", {})["security_analyzer"] = {"kind": kind}


def _tune_the_model(draft: language.Draft, rng: random.Random) -> None:
    llm = draft["conversations"]["main"].setdefault("llm", {})
    for name in rng.sample(sorted(_MODEL_SETTINGS), 2):
        llm[name] = rng.choice(_MODEL_SETTINGS[name])


def _change_midway(draft: language.Draft, rng: random.Random) -> None:
    """Change settings at rest, so that the restarts and forks which follow meet them."""
    steps = draft["steps"]
    if not _is_there_throughout(draft):
        return
    for _ in range(rng.randint(1, 3)):
        rests = [place for place, step in enumerate(steps, 1) if step == {"settle": None}]
        steps.insert(rng.choice([0, *rests]), {**rng.choice(_CHANGES), "status": 200})


VARIATIONS = (_look_around, _add_skill, _add_analyzer, _tune_the_model, _change_midway)
