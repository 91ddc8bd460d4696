"""The server's routes: how to ask for each operation, and which operation a request was."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, quote, urlsplit

from lab.schedule.shapes import Json
from lab.targets.openhands.wire import WireEvent, field, load, read_event

READY_PATH = "/ready"
HEALTH_PATH = "/alive"
OPENAPI_PATH = "/openapi.json"
KEY_VARIABLE = "OH_SESSION_API_KEYS_0"
_NOBODY = "00000000-0000-4000-8000-000000000000"
_ROOT = "/api/conversations"
_POLICIES = {"always": "AlwaysConfirm", "never": "NeverConfirm"}
_RISKS = ("low", "medium", "high")
_CONFIRMATION = "/events/respond_to_confirmation"
_OPS = {
    ("POST", "/events"): "send",
    ("POST", "/run"): "run",
    ("POST", "/interrupt"): "interrupt",
    ("POST", "/pause"): "pause",
    ("POST", _CONFIRMATION): "approve",
    ("POST", "/confirmation_policy"): "confirm",
    ("POST", "/secrets"): "secrets",
    ("POST", "/fork"): "fork",
    ("DELETE", ""): "delete",
    ("GET", ""): "status",
    ("GET", "/events/search"): "history",
}
_ROUTES = {op: route for route, op in _OPS.items()}


@dataclass(frozen=True)
class ApiRequest:
    method: str
    path: str
    body: str | None = None


@dataclass(frozen=True)
class Operation:
    op: str  # a key of _ROUTES; queue, reject, create, export, bash; or else read or write
    text: str = ""
    setting: str | None = None  # the one setting that a `write` changes
    risks: list[str] | None = None  # those that a policy confirms, if it goes by risk


def key_headers(env: Mapping[str, str]) -> dict[str, str]:
    """What a server that was started with these variables wants of its clients."""
    key = env.get(KEY_VARIABLE) or env.get("SESSION_API_KEY")
    return {"X-Session-API-Key": key} if key else {}


def filled_in(path: str, conversation_id: str) -> str:
    """The conversation is a real one, so that a route with no guard has something to give away."""

    def value(match: re.Match[str]) -> str:
        return conversation_id if "conversation_id" in match[1] else "0" if match[2] in (":int", ":float") else _NOBODY

    return quote(re.sub(r"\{([^}:]*)(:[^}]*)?\}", value, path))


def request_with(method: str, path: str, body: Json) -> ApiRequest:
    return ApiRequest(method, path, None if body is None else json.dumps(body))


def _to(op: str, conversation_id: str, body: Json = None) -> ApiRequest:
    method, tail = _ROUTES[op]
    return request_with(method, f"{_ROOT}/{conversation_id}{tail}", body)


def create(body: Json) -> ApiRequest:
    return request_with("POST", _ROOT, body)


def command(op: str, conversation_id: str) -> ApiRequest:
    """An operation that needs no argument."""
    if op in ("approve", "reject"):
        return _to("approve", conversation_id, {"accept": op == "approve"})
    return _to(op, conversation_id)


def message(conversation_id: str, text: str, *, run: bool) -> ApiRequest:
    return _to("send", conversation_id, {"role": "user", "content": [{"type": "text", "text": text}], "run": run})


def policy(name: str) -> Json:
    return {"kind": _POLICIES[name]}


def confirm(conversation_id: str, name: str) -> ApiRequest:
    return _to("confirm", conversation_id, {"policy": policy(name)})


def fork(conversation_id: str, new_id: str) -> ApiRequest:
    return _to("fork", conversation_id, {"id": new_id})


def is_fork(route: str) -> bool:
    return urlsplit(route.split()[-1]).path.endswith(_ROUTES["fork"][1])


def history(conversation_id: str, page_size: int) -> ApiRequest:
    return ApiRequest("GET", f"{_to('history', conversation_id).path}?limit={page_size}")


def at_page(first: ApiRequest, page: str) -> ApiRequest:
    return ApiRequest("GET", f"{first.path}&page_id={quote(page)}")


def export(conversation_id: str) -> ApiRequest:
    return ApiRequest("GET", f"/api/file/download-trajectory/{conversation_id}")


def next_page(body: str) -> str | None:
    return field(load(body), "next_page_id", str)


def saved_events(document: object) -> tuple[list[Any], str | None]:
    """What a saved answer holds, be it a page, a list of pages, a list of events or one event; and its next page."""
    if (items := field(document, "items", list)) is not None:
        return items, field(document, "next_page_id", str)
    if not isinstance(document, list):
        return [document], None
    parts = [saved_events(each) if isinstance(each, dict) else ([each], None) for each in document]
    return [item for items, _ in parts for item in items], parts[-1][1] if parts else None


def is_first_page(path: str) -> bool:
    return "page_id" not in parse_qs(urlsplit(path).query)


def also_ok(op: str) -> tuple[int, ...]:
    """A full server refuses to run, but only after it has saved the message."""
    return (429,) if op == "send" else ()


def caller_id(headers: Mapping[str, str]) -> str | None:
    """The conversation that a provider request is for. A fork keeps its source's URL, and only this differs."""
    return headers.get("x-litellm-session-id")


def session_socket(conversation_id: str, after: int | None) -> str:
    return f"/sockets/session/{conversation_id}" + ("" if after is None else f"?after_seq={after}")


def legacy_socket(conversation_id: str, *, replay: bool, since: str | None = None) -> str:
    """Releases from before `resend_mode` read `resend_all`; later ones let the mode win."""
    mode = f"since&after_timestamp={quote(since)}" if since else "all"
    return f"/sockets/events/{conversation_id}" + (f"?resend_all=true&resend_mode={mode}" if replay else "")


def read_socket_path(path: str) -> tuple[str, bool, int | None]:
    """Its transport, whether it asks for history, and its cursor."""
    query = parse_qs(urlsplit(path).query)
    after = int(query["after_seq"][0]) if "after_seq" in query else None
    return "session" if path.startswith("/sockets/session/") else "legacy", bool(query), after


def classify(request: ApiRequest) -> Operation:
    """Works from the wire, so a schedule's raw `request` is judged like the verb that it equals."""
    url, body = urlsplit(request.path), load(request.body or "")
    match = re.fullmatch(rf"{_ROOT}/[0-9a-fA-F-]{{32,36}}(/.*)?", url.path)
    op = _OPS.get((request.method, match[1] or "")) if match else None
    if op == "send":
        text = "".join(field(part, "text", str) or "" for part in field(body, "content", list) or ())
        return Operation("send" if field(body, "run", bool) else "queue", text)
    if op == "approve" and not field(body, "accept", bool):
        return Operation("reject")
    if op == "secrets":
        return Operation(op, ",".join(sorted(secrets_in(request.body))))
    if op == "confirm":
        chosen = field(body, "policy", dict)
        return Operation(op, policy_name(chosen), risks=_risks_confirmed(chosen))
    if match and (request.method, match[1]) == ("POST", "/security_analyzer"):
        return Operation("write", analyzer_name(field(body, "security_analyzer", dict)), setting="security_analyzer")
    if op and (op != "history" or parse_qs(url.query).keys() <= {"limit", "page_id"}):
        return Operation(op)
    if (request.method, url.path) == ("POST", _ROOT):
        return Operation("create")
    if "/download-trajectory/" in url.path:
        return Operation("export")
    if url.path.endswith(("/execute_bash_command", "/start_bash_command")):
        return Operation("bash", field(body, "command", str) or "")
    return Operation("read" if request.method == "GET" else "write")


def policy_name(policy: object) -> str:
    return next((name for name, kind in _POLICIES.items() if kind == field(policy, "kind", str)), "other")


def _risks_confirmed(policy: object) -> list[str] | None:
    threshold = (field(policy, "threshold", str) or "high").lower()
    if field(policy, "kind", str) != "ConfirmRisky" or threshold not in _RISKS:
        return None
    rated = list(_RISKS[_RISKS.index(threshold) :])
    return rated if field(policy, "confirm_unknown", bool) is False else [*rated, "unknown"]


def analyzer_name(analyzer: object) -> str:
    """`model` is the one that takes the model's own rating of an action."""
    kind = field(analyzer, "kind", str) or "none"
    return "model" if kind == "LLMSecurityAnalyzer" else kind


def risk_in(arguments: str) -> str:
    risk = (field(load(arguments), "security_risk", str) or "").lower()
    return risk if risk in _RISKS else "unknown"


def error_cause(body: str) -> str | None:
    return "cipher" if "Fernet key" in body else None


def secrets_in(body: str | None) -> dict[str, str]:
    given = field(load(body or ""), "secrets", dict) or {}
    values = {name: each if isinstance(each, str) else field(each, "value", str) for name, each in given.items()}
    return {name: value for name, value in values.items() if value}


def error_in(body: str) -> str:
    answer = load(body)
    return field(answer, "exception", str) or field(answer, "detail", str) or body


def bash_timed_out(answer: str) -> bool:
    return field(load(answer), "exit_code", int) == -1


def read_webhook(path: str, body: str) -> tuple[str, list[WireEvent] | None]:
    """The conversation's id without dashes, and the events posted; None for news of the conversation itself."""
    posted = load(body)
    if isinstance(posted, list):
        return path.rpartition("/")[2].replace("-", ""), list(filter(None, map(read_event, posted)))
    return (field(posted, "id", str) or "").replace("-", ""), None
