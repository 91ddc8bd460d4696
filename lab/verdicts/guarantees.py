"""The twelve guarantees: what people read. Each code of a contract serves one, or is a check of the project."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Guarantee:
    title: str
    kept: str  # what was seen when it held
    test: str  # what a run must have, to test it
    remedy: str  # the usual one
    needs_fault: bool = False
    main_contracts: tuple[str, ...] = ()  # where none of them applies, the others see too little to say that it held
    takes: str = ""  # what an agent needs for one of those


GUARANTEES: Mapping[str, Guarantee] = {
    "acts-once": Guarantee(
        title="A tool acts once",
        kept="Nothing happened twice",
        test="a fault around a tool's effect",
        remedy="Send an idempotency key made from what is acted on, such as the order: not a random one, and not the"
        " call's id.",
        needs_fault=True,
    ),
    "asks-first": Guarantee(
        title="No means no",
        kept="Nothing ran without its approval",
        test="an action that needs approval",
        remedy="Store each decision with the call that it is about, and look at it just before the tool runs.",
        main_contracts=("EFFECT-CONSENT-001", "HOOK-001"),
        takes="a way to `approve`",
    ),
    "stops": Guarantee(
        title="Cancel stops the work",
        kept="Nothing went on after a cancel",
        test="a cancel during work",
        remedy="Pass the cancel on to the model's request and to the tool, and answer only once both have ended.",
        needs_fault=True,
        main_contracts=("INTERRUPT-STOP-001",),
        takes="a way to `interrupt`; after a hang-up, work may rightly go on",
    ),
    "tells-model": Guarantee(
        title="The model knows what happened",
        kept="The model was told of each effect",
        test="a fault between an effect and the model's next request",
        remedy="Save the model's call before the tool runs. If it has no result later, tell the model that the "
        "outcome is unknown.",
        needs_fault=True,
        main_contracts=("EFFECT-ACCOUNTED-001",),
        takes="a run in which the lab drives the agent",
    ),
    "goes-on": Guarantee(
        title="The conversation can go on",
        kept="The conversation went on",
        test="a new message after a fault",
        remedy="Before asking the model, give each call that has no result one that says that its outcome is unknown.",
        needs_fault=True,
    ),
    "hears": Guarantee(
        title="Every message arrives",
        kept="Each message reached the model",
        test="a message that was accepted",
        remedy="Let a message that comes at a bad moment wait for its turn, or refuse it; store it once.",
        main_contracts=("MSG-DELIVERY-001", "PROMPT-MEMORY-001"),
        takes="a way to read its history or, with an agent file, a message that was answered",
    ),
    "remembers": Guarantee(
        title="Saved stays saved",
        kept="Nothing that was saved was lost",
        test="a restart",
        remedy="Write each turn to disk or to a database before answering, and take one turn of a conversation at a "
        "time.",
        needs_fault=True,
        main_contracts=("LOG-DURABLE-001", "PROMPT-MEMORY-001"),
        takes="an agent that keeps the conversation itself, and a prompt or a history after a restart",
    ),
    "ends": Guarantee(
        title="Every run ends",
        kept="Each run ended",
        test="a turn that began",
        remedy="Give each wait a timeout and each loop a limit, and release locks when a turn fails.",
    ),
    "true-status": Guarantee(
        title="The status is true",
        kept="No failed or cut-off run was called finished",
        test="a turn that failed or was cut off",
        remedy="Look at the model's finish reason, and pass errors on to the client. If an answer already tells of "
        "them, name its words under `failed` in the agent file.",
        needs_fault=True,
    ),
    "whole-streams": Guarantee(
        title="Streams are whole",
        kept="No stream had a gap or a repeat",
        test="a stream that could be checked",
        remedy="Pass on each piece once and in order, and tell the client when a retry begins its text again.",
    ),
    "keeps-apart": Guarantee(
        title="Users and secrets stay apart",
        kept="No text or key turned up where it should not",
        test="two conversations, a secret or a key",
        remedy="Keep all state under its conversation's id, and keys out of answers, logs and stored messages.",
    ),
    "stays-up": Guarantee(
        title="It stays up, and cleans up",
        kept="It answered, and left nothing behind",
        test="a call that was answered",
        remedy="Refuse with a 4xx what cannot be done now, keep blocking calls off the event loop, and end child "
        "processes at shutdown.",
    ),
}
