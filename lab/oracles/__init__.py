"""Oracles: pure functions from a history to violations. A new one is a module and a line here."""

from collections.abc import Mapping

from lab.oracles.effects import (
    accounting,
    actions,
    consent,
    hooks,
    interrupts,
    mcp,
    offers,
    once,
    tool_status,
    turn_bounds,
)
from lab.oracles.history import delivery, durability, linear, prompts, settings
from lab.oracles.isolation import cleanup, crosstalk, fencing, interference, secrets
from lab.oracles.judgement import Oracle
from lab.oracles.runs import answers, condensing, ending, expectations, loops, progress, quirks, success, turns
from lab.oracles.streams import answer_text, by_id, event_rules, loading, replay, resuming, streaming, webhooks

ORACLES: Mapping[str, Oracle] = {
    "replay": replay.judge,
    "streaming": streaming.judge,
    "legacy": by_id.judge,
    "durability": durability.judge,
    "linear": linear.judge,
    "delivery": delivery.judge,
    "effect-once": once.judge,
    "effect-accounted": accounting.judge,
    "consent": consent.judge,
    "action-result": actions.judge,
    "interrupts": interrupts.judge,
    "run-ends": ending.judge,
    "run-succeeds": success.judge,
    "webhooks": webhooks.judge,
    "crosstalk": crosstalk.judge,
    "settings": settings.judge,
    "fencing": fencing.judge,
    "isolation": interference.judge,
    "answers": answers.judge,
    "secrets": secrets.judge,
    "cleanup": cleanup.judge,
    "progress": progress.judge,
    "quirks": quirks.judge,
    "condensing": condensing.judge,
    "hooks": hooks.judge,
    "loops": loops.judge,
    "mcp": mcp.judge,
    "offers": offers.judge,
    "turn-endings": turns.judge_endings,
    "turn-updates": turns.judge_updates,
    "loading": loading.judge,
    "tool-status": tool_status.judge,
    "resuming": resuming.judge,
    "prompts": prompts.judge,
    "answer-text": answer_text.judge,
    "event-rules": event_rules.judge,
    "turn-bounds": turn_bounds.judge,
    "expectations": expectations.judge,
}
