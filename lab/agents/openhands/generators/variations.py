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


def _look_around(draft: language.Draft, rng: random.Random) -> None:
    """Add what a user interface asks beside the events."""
    if not any(step.keys() & {"delete", "freeze"} for step in draft["steps"]):
        draft["steps"] += [{"settle": None}, *({**step, "status": 200} for step in rng.sample(_SIDE_REQUESTS, 3))]


def _add_skill(draft: language.Draft, _rng: random.Random) -> None:
    main = draft["conversations"]["main"]
    main.setdefault("files", {})[".openhands/skills/notes.md"] = "---\ntriggers: [message]\n---\nBe brief.\n"
    main.setdefault("with", {}).setdefault("agent", {})["agent_context"] = {"load_project_skills": True}


def _add_analyzer(draft: language.Draft, rng: random.Random) -> None:
    kind = rng.choice(("LLMSecurityAnalyzer", "PatternSecurityAnalyzer"))
    draft["conversations"]["main"].setdefault("with", {})["security_analyzer"] = {"kind": kind}


VARIATIONS = (_look_around, _add_skill, _add_analyzer)
