"""The tables that hold verdicts, beside those that hold facts."""

from msgspec import Struct


class RunRow(Struct, kw_only=True):
    scenario: str
    target: str
    control: str | None
    stock: bool
    started_at: str
    seconds: float
    verdict: str
    blocked: list[str]
    fingerprint: str
    unjudged: list[str]
    adapter: str


class VerdictRow(Struct, kw_only=True):
    contract: str
    verdict: str
    known: bool
    blocked: list[str]


class ViolationRow(Struct, kw_only=True):
    contract: str
    code: str
    signature: str
    known: bool
    advisory: bool
    message: str
    evidence: list[int]


SUMMARY_TABLES: dict[str, type[Struct]] = {"runs": RunRow, "verdicts": VerdictRow, "violations": ViolationRow}
