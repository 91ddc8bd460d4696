"""Oracles: pure functions from a history to violations. A new one is a module and a line here."""

from collections.abc import Mapping

from lab.oracles import (
    actions,
    answers,
    cleanup,
    consent,
    delivery,
    durability,
    effects,
    expectations,
    fencing,
    interrupts,
    isolation,
    legacy,
    linear,
    predictions,
    progress,
    quirks,
    replay,
    runs,
    secrets,
    settings,
    streaming,
)
from lab.oracles.judgement import Oracle

ORACLES: Mapping[str, Oracle] = {
    "replay": replay.judge,
    "streaming": streaming.judge,
    "legacy": legacy.judge,
    "durability": durability.judge,
    "linear": linear.judge,
    "delivery": delivery.judge,
    "effect-once": effects.judge_once,
    "effect-accounted": effects.judge_accounted,
    "consent": consent.judge,
    "action-result": actions.judge,
    "interrupts": interrupts.judge,
    "run-ends": runs.judge,
    "settings": settings.judge,
    "fencing": fencing.judge,
    "isolation": isolation.judge,
    "answers": answers.judge,
    "secrets": secrets.judge,
    "cleanup": cleanup.judge,
    "progress": progress.judge,
    "quirks": quirks.judge,
    "predictions": predictions.judge,
    "expectations": expectations.judge,
}
