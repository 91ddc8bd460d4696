"""The twelve guarantees: what people read. Each code of a contract serves one, or is a check of the project."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Guarantee:
    title: str
    kept: str  # what was seen when it held
    test: str  # what a run must have, to test it
    needs_fault: bool = False
    main_contract: str = ""  # where that does not apply, the others see too little to say that it held


GUARANTEES: Mapping[str, Guarantee] = {
    "acts-once": Guarantee(
        "A tool acts once", "Nothing happened twice", "a fault around a tool's effect", needs_fault=True
    ),
    "asks-first": Guarantee("No means no", "Nothing ran without its approval", "an action that needs approval"),
    "stops": Guarantee(
        "Cancel stops the work", "Nothing went on after a cancel", "a cancel during work", needs_fault=True
    ),
    "tells-model": Guarantee(
        "The model knows what happened",
        "The model was told of each effect",
        "a fault between an effect and the model's next request",
        needs_fault=True,
        main_contract="EFFECT-ACCOUNTED-001",
    ),
    "goes-on": Guarantee(
        "The conversation can go on", "The conversation went on", "a new message after a fault", needs_fault=True
    ),
    "hears": Guarantee(
        "Every message arrives",
        "Each message reached the model",
        "a message that was accepted",
        main_contract="MSG-DELIVERY-001",
    ),
    "remembers": Guarantee(
        "Saved stays saved",
        "Nothing that was saved was lost",
        "a restart",
        needs_fault=True,
        main_contract="LOG-DURABLE-001",
    ),
    "ends": Guarantee("Every run ends", "Each run ended", "a turn that began"),
    "true-status": Guarantee(
        "The status is true",
        "No failed or cut-off run was called finished",
        "a turn that failed or was cut off",
        needs_fault=True,
    ),
    "whole-streams": Guarantee(
        "Streams are whole", "No stream had a gap or a repeat", "a stream that could be checked"
    ),
    "keeps-apart": Guarantee(
        "Users and secrets stay apart",
        "No text or key turned up where it should not",
        "two conversations, a secret or a key",
    ),
    "stays-up": Guarantee(
        "It stays up, and cleans up", "It answered, and left nothing behind", "a call that was answered"
    ),
}
