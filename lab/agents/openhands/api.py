"""The server's routes: how to ask for each operation, and which operation a request was."""

import re
from collections.abc import Mapping
from typing import Any, cast
from urllib.parse import parse_qs, quote, urlsplit

from faultlab import Ask, Classified, HttpRequest, Op, SeenAnswer, StatusName, field_of, kinds, language, load_json
from lab.agents.openhands.wire import POLICIES, WireEvent, policy_name, read_event

READY_PATH = "/ready"
HEALTH_PATH = "/alive"
OPENAPI_PATH = "/openapi.json"
KEY_VARIABLE = "OH_SESSION_API_KEYS_0"
_NOBODY = "00000000-0000-4000-8000-000000000000"
_ROOT = "/api/conversations"
_RISKS = ("low", "medium", "high")
_CONFIRMATION = "/events/respond_to_confirmation"
_OPS: dict[tuple[str, str], Op] = {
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
_PURPOSES: dict[str, kinds.CallPurpose] = {
    "/goal": "goal",
    "/goal/resume": "goal",
    "/goal/stop": "goal-stop",
    "/condense": "condense",
    "/ask_agent": "question",
    "/navigate": "navigate",
    "/load_plugin": "extend",
}
_ROUTES = {op: route for route, op in _OPS.items()}


def key_headers(env: Mapping[str, str]) -> dict[str, str]:
    """Return the headers that a server that was started with these variables wants of its clients."""
    key = env.get(KEY_VARIABLE) or env.get("SESSION_API_KEY")
    return {"X-Session-API-Key": key} if key else {}


def filled_in(path: str, conversation_id: str) -> str:
    """Fill in a route's parameters. The conversation is real, so an unguarded route has something to give away."""

    def value(match: re.Match[str]) -> str:
        return conversation_id if "conversation_id" in match[1] else "0" if match[2] in (":int", ":float") else _NOBODY

    return quote(re.sub(r"\{([^}:]*)(:[^}]*)?\}", value, path))


def _to(op: Op, conversation_id: str, body: language.Json = None) -> HttpRequest:
    method, tail = _ROUTES[op]
    return HttpRequest(method, f"{_ROOT}/{conversation_id}{tail}", body)


def create(body: language.Json) -> HttpRequest:
    return HttpRequest("POST", _ROOT, body)


def request(ask: Ask) -> HttpRequest:
    """Return the request for any operation but `create`."""
    conversation_id = ask.conversation.id
    match ask.op:
        case "send" | "queue":
            content: language.Json = [{"type": "text", "text": ask.text}]
            return _to("send", conversation_id, {"role": "user", "content": content, "run": ask.op == "send"})
        case "approve" | "reject":
            return _to("approve", conversation_id, {"accept": ask.op == "approve"})
        case "confirm":
            return _to("confirm", conversation_id, {"policy": policy(ask.text)})
        case "fork":
            return _to("fork", conversation_id, {"id": ask.text})
        case "history":
            return HttpRequest("GET", f"{_to('history', conversation_id).path}?limit={ask.page_size}")
        case "export":
            return HttpRequest("GET", f"/api/file/download-trajectory/{conversation_id}")
    return _to(ask.op, conversation_id)


def policy(name: str) -> language.Json:
    return {"kind": POLICIES[name]}


def next_page(first: HttpRequest, body: str) -> HttpRequest | None:
    page = field_of(load_json(body), "next_page_id", str)
    return HttpRequest("GET", f"{first.path}&page_id={quote(page)}") if page else None


def read_answer(op: Op, body: str) -> SeenAnswer:
    answer = load_json(body) if op in ("history", "status") else None
    if op == "status":
        return SeenAnswer(status=cast(StatusName | None, field_of(answer, "execution_status", str)))
    items = field_of(answer, "items", list)
    events = None if items is None else list(filter(None, map(read_event, items)))
    return SeenAnswer(events=events, more=bool(field_of(answer, "next_page_id", str)))


def saved_events(document: object) -> tuple[list[Any], str | None]:
    """Return the events in a saved page, list of pages, list of events or single event; and its next page."""
    if (items := field_of(document, "items", list)) is not None:
        return items, field_of(document, "next_page_id", str)
    if not isinstance(document, list):
        return [document], None
    parts = [saved_events(each) if isinstance(each, dict) else ([each], None) for each in document]
    return [item for items, _ in parts for item in items], parts[-1][1] if parts else None


def caller_id(headers: Mapping[str, str]) -> str | None:
    """Return the conversation that a provider request is for. A fork keeps its source's URL, so only this differs."""
    return headers.get("x-litellm-session-id")


def session_socket(conversation_id: str, after: int | None) -> str:
    return f"/sockets/session/{conversation_id}" + ("" if after is None else f"?after_seq={after}")


def legacy_socket(conversation_id: str, *, replay: bool, since: str | None = None) -> str:
    """Return the legacy socket's path. Old releases read `resend_all`; later ones let `resend_mode` win."""
    mode = f"since&after_timestamp={quote(since)}" if since else "all"
    return f"/sockets/events/{conversation_id}" + (f"?resend_all=true&resend_mode={mode}" if replay else "")


def read_socket_path(path: str) -> tuple[str, bool, int | None]:
    """Return a socket's transport, whether it asks for history, and its cursor."""
    query = parse_qs(urlsplit(path).query)
    after = int(query["after_seq"][0]) if "after_seq" in query else None
    return "session" if path.startswith("/sockets/session/") else "legacy", bool(query), after


def classify(method: str, path: str, sent: str | None) -> Classified:
    url, body = urlsplit(path), load_json(sent or "")
    match = re.fullmatch(rf"{_ROOT}/[0-9a-fA-F-]{{32,36}}(/.*)?", url.path)
    op = _OPS.get((method, match[1] or "")) if match else None
    from_event = field_of(body, "from_event_id", str)
    if op == "fork" and from_event:
        return Classified(op, from_event)
    if op == "send":
        text = "".join(field_of(part, "text", str) or "" for part in field_of(body, "content", list) or ())
        if field_of(body, "run", bool):  # a full server refuses to run, but only after it has saved the message
            return Classified("send", text, also_ok=(429,))
        return Classified("queue", text)
    if op == "approve" and not field_of(body, "accept", bool):
        return Classified("reject")
    if op == "secrets":
        return Classified(op, ",".join(sorted(secrets_in(sent))), secrets=secrets_in(sent))
    if op == "confirm":
        chosen = field_of(body, "policy", dict)
        return Classified(op, policy_name(chosen), risks=risks_confirmed(chosen))
    if match and (method, match[1]) == ("POST", "/security_analyzer"):
        analyzer = field_of(body, "security_analyzer", dict)
        return Classified("write", analyzer_name(analyzer), setting="security_analyzer")
    if match and (method, match[1]) == ("POST", "/switch_llm"):
        return Classified("write", wire_model(field_of(body, "llm", dict)) or "", setting="model")
    if match and method == "POST" and match[1] in ("/switch_profile", "/switch_acp_model"):
        return Classified("write", setting="model")
    if match and method == "POST" and match[1] in _PURPOSES:
        return Classified("write", field_of(body, "event_id", str) or "", purpose=_PURPOSES[match[1]])
    if match and method == "PATCH" and not match[1]:
        return Classified("write", purpose="label")
    if op and (op != "history" or parse_qs(url.query).keys() <= {"limit", "page_id"}):
        return Classified(op, later_page="page_id" in parse_qs(url.query))
    if (method, url.path) == ("POST", _ROOT):
        if field_of(field_of(body, "agent", dict), "kind", str) == "ACPAgent":
            return Classified("create", purpose="other-agent")
        return Classified("create", purpose="start" if field_of(body, "initial_message", dict) else None)
    if "/download-trajectory/" in url.path:
        return Classified("export")
    if url.path.endswith(("/execute_bash_command", "/start_bash_command")):
        return Classified("bash", field_of(body, "command", str) or "")
    return Classified("read" if method == "GET" or (method == "SOCKET" and not sent) else "write")


def risks_confirmed(policy: object) -> list[str] | None:
    threshold = (field_of(policy, "threshold", str) or "high").lower()
    if field_of(policy, "kind", str) != "ConfirmRisky" or threshold not in _RISKS:
        return None
    rated = list(_RISKS[_RISKS.index(threshold) :])
    return rated if field_of(policy, "confirm_unknown", bool) is False else [*rated, "unknown"]


def wire_model(llm: object) -> str | None:
    """Return the model's name that a request carries, if these settings leave no doubt of it."""
    model = field_of(llm, "model", str) or ""
    provider, _, name = model.partition("/")
    several = field_of(llm, "fallback_strategy", dict) or field_of(llm, "llms_for_routing", dict)
    return name if provider in ("openai", "anthropic", "gemini") and "/" not in name and not several else None


def analyzer_name(analyzer: object) -> str:
    """Return an analyzer's name, which is `model` for the one that takes the model's own rating of an action."""
    kind = field_of(analyzer, "kind", str) or "none"
    return "model" if kind == "LLMSecurityAnalyzer" else kind


def risk_in(arguments: str) -> str:
    risk = (field_of(load_json(arguments), "security_risk", str) or "").lower()
    return risk if risk in _RISKS else "unknown"


def error_cause(body: str) -> str | None:
    return "cipher" if "Fernet key" in body else None


def secrets_in(body: str | None) -> dict[str, str]:
    given = field_of(load_json(body or ""), "secrets", dict) or {}
    values = {name: each if isinstance(each, str) else field_of(each, "value", str) for name, each in given.items()}
    return {name: value for name, value in values.items() if value}


def error_in(body: str) -> str:
    """Return an error's words. A failed validation gives a list of reasons, each with its place and the whole input."""
    answer = load_json(body)
    reasons = [
        f"{'.'.join(map(str, (field_of(each, 'loc', list) or [])[1:])) or 'body'}: {field_of(each, 'msg', str)}"
        for each in field_of(answer, "detail", list) or ()
    ]
    return field_of(answer, "exception", str) or field_of(answer, "detail", str) or "; ".join(reasons) or body


def bash_timed_out(answer: str) -> bool:
    return field_of(load_json(answer), "exit_code", int) == -1


def read_webhook(path: str, body: str) -> tuple[str, list[WireEvent] | None]:
    """Return the conversation's id without dashes, and the events posted; None for news of the conversation itself."""
    posted = load_json(body)
    if isinstance(posted, list):
        return path.rpartition("/")[2].replace("-", ""), list(filter(None, map(read_event, posted)))
    return (field_of(posted, "id", str) or "").replace("-", ""), None
