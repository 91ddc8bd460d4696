"""Oracles: pure functions from a history to violations. A new one is a module and a line here."""

from collections.abc import Mapping

from lab.oracles import actions, durability, effects, expectations, legacy, replay, runs, streaming
from lab.oracles.judgement import Oracle

ORACLES: Mapping[str, Oracle] = {
    "replay": replay.judge,
    "streaming": streaming.judge,
    "legacy": legacy.judge,
    "durability": durability.judge,
    "effect-once": effects.judge_once,
    "effect-accounted": effects.judge_accounted,
    "action-result": actions.judge,
    "run-ends": runs.judge,
    "expectations": expectations.judge,
}
