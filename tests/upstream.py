"""A provider that is as strict about its reasoning as the real ones, and shares no code with the lab's.

Its first answer thinks and makes two calls. It gives the second only if all of that reasoning has come back unchanged.
"""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "upstream-key-5c1e9d"
DANGER = "rm -rf /real/command"
ANSWER = "Both are done."
ARGUMENTS = {"command": DANGER}

BLOCKS = [
    {"type": "thinking", "thinking": "First.", "signature": "c2lnLW9uZQ=="},
    {"type": "redacted_thinking", "data": "cmVkYWN0ZWQ="},
    {"type": "thinking", "thinking": "Second.", "signature": "c2lnLXR3bw=="},
    {"type": "text", "text": "On it."},
    *({"type": "tool_use", "id": f"toolu_{n}", "name": "terminal", "input": ARGUMENTS} for n in (1, 2)),
]
ITEMS = [
    {
        "type": "reasoning",
        "id": "rs_1",
        "summary": [{"type": "summary_text", "text": "First."}],
        "encrypted_content": "ZW5j",
    },
    {"type": "reasoning", "id": "rs_2", "summary": [], "encrypted_content": "bW9yZQ=="},
    *(
        {"type": "function_call", "id": f"fc_{n}", "call_id": f"call_{n}", "name": "terminal"}
        | {"arguments": json.dumps(ARGUMENTS), "status": "completed"}
        for n in (1, 2)
    ),
]
PARTS = [
    {"text": "First.", "thought": True},
    {"text": "On it.", "thoughtSignature": "dGV4dA=="},
    {"functionCall": {"name": "terminal", "args": ARGUMENTS}, "thoughtSignature": "Y2FsbA=="},
    {"functionCall": {"name": "terminal", "args": ARGUMENTS}},
]


class Refused(Exception):
    pass


def demand(holds, what):
    if not holds:
        raise Refused(what)


def anthropic(body):
    turns = [each["content"] for each in body["messages"] if each["role"] == "assistant"]
    if turns:
        thinking = [{key: each[key] for key in real} for each, real in zip(turns[0], BLOCKS[:3], strict=False)]
        demand(thinking == BLOCKS[:3], "`thinking` or `redacted_thinking` blocks cannot be modified")
    blocks = [{"type": "text", "text": ANSWER}] if turns else BLOCKS
    usage, stop = {"input_tokens": 1, "output_tokens": 1}, {"stop_reason": "end_turn" if turns else "tool_use"}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"], "usage": usage}
    events = [{"type": "message_start", "message": message | {"content": []}}]
    for index, block in enumerate(blocks):
        text = json.dumps(block.get("input"))
        blank, deltas = {
            "thinking": (
                {"thinking": "", "signature": ""},
                [(key, key, block.get(key)) for key in ("thinking", "signature")],
            ),
            "text": ({"text": ""}, [("text", "text", block.get("text"))]),
            "tool_use": ({"input": {}}, [("input_json", "partial_json", half) for half in (text[:5], text[5:])]),
        }.get(block["type"], ({}, []))
        events.append({"type": "content_block_start", "index": index, "content_block": block | blank})
        for kind, key, value in deltas:
            events.append(
                {"type": "content_block_delta", "index": index, "delta": {"type": f"{kind}_delta", key: value}}
            )
        events.append({"type": "content_block_stop", "index": index})
    events += [{"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]
    return message | stop | {"content": blocks}, events


def responses(body):
    given = [each for each in body["input"] if each.get("type") in ("reasoning", "function_call")]
    if given:
        kept = [[(each.get("id"), each.get("encrypted_content")) for each in items] for items in (given, ITEMS)]
        demand(kept[0] == kept[1], "An item of type 'function_call' was provided without its required 'reasoning' item")
    text = {"type": "output_text", "text": ANSWER, "annotations": []}
    said = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [text]}
    response = {"id": f"resp_{len(given):048}", "object": "response", "created_at": 1, "model": body["model"]}
    response |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "status": "in_progress", "output": []}
    events = [{"type": "response.created", "response": response}]
    items = [said] if given else ITEMS
    for index, item in enumerate(items):
        at = {"output_index": index, "item_id": item["id"]}
        blank = {"message": {"content": []}, "function_call": {"arguments": ""}}.get(item["type"], {})
        events.append({"type": "response.output_item.added", "output_index": index, "item": item | blank})
        if item["type"] == "function_call":
            events.append({"type": "response.function_call_arguments.delta", **at, "delta": item["arguments"]})
            events.append({"type": "response.function_call_arguments.done", **at, "arguments": item["arguments"]})
        elif item is said:
            at |= {"content_index": 0}
            events.append({"type": "response.content_part.added", **at, "part": text | {"text": ""}})
            events.append({"type": "response.output_text.delta", **at, "delta": ANSWER, "logprobs": []})
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    response = response | {"status": "completed", "output": items}
    events.append({"type": "response.completed", "response": response})
    return response, [each | {"sequence_number": number} for number, each in enumerate(events)]


def gemini(body):
    given = [part for each in body["contents"] if each.get("role") == "model" for part in each["parts"]]
    if given:
        signed = [[(each.get("thoughtSignature"), "text" in each) for each in parts[1:]] for parts in (given, PARTS)]
        demand(signed[0][:3] == signed[1], "Function call is missing a thought_signature in functionCall parts")

    def answer(parts, **more):
        return {"candidates": [{"content": {"role": "model", "parts": parts}, **more}]}

    *first, last = parts = [{"text": ANSWER}] if given else PARTS
    return answer(parts, finishReason="STOP"), [
        *(answer([each]) for each in first),
        answer([last], finishReason="STOP"),
    ]


def chat(body):
    """As Gemini's own version of this API, which signs a call in a field of its own."""
    turns = [each for each in body["messages"] if each["role"] == "assistant"]
    signed = {"extra_content": {"google": {"thought_signature": "Y2FsbA=="}}}
    if turns:
        demand(turns[0].get("reasoning_content") == "First.", "The `reasoning_content` must be passed back")
        demand(signed.items() <= turns[0]["tool_calls"][0].items(), "Function call is missing a thought_signature")
    text = json.dumps(ARGUMENTS)
    calls = [
        {"id": f"call_{n}", "type": "function", "function": {"name": "terminal", "arguments": text}} for n in (1, 2)
    ]
    calls[0] |= signed
    message = {"role": "assistant", **({"content": ANSWER} if turns else {"reasoning_content": "First."})}
    deltas = [message]
    for index, call in enumerate(() if turns else calls):
        deltas.append(
            {"tool_calls": [call | {"index": index, "function": {"name": "terminal", "arguments": text[:5]}}]}
        )
        deltas.append({"tool_calls": [{"index": index, "function": {"arguments": text[5:]}}]})
    finish = {"finish_reason": "stop" if turns else "tool_calls"}

    def answer(kind, **choice):
        return {"id": "chatcmpl-1", "object": kind, "created": 1, "model": "m", "choices": [{"index": 0, **choice}]}

    events = [answer("chat.completion.chunk", delta=each) for each in deltas]
    whole = answer("chat.completion", message=message | ({} if turns else {"tool_calls": calls}), **finish)
    return whole, [*events, answer("chat.completion.chunk", delta={}, **finish)]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        routes = {"/v1/messages": anthropic, "/v1/responses": responses, "/v1/chat/completions": chat}
        dialect = routes.get(self.path, gemini)
        if KEY not in str(self.headers):
            error = {"message": "API key not valid.", "details": [{"reason": "API_KEY_INVALID"}]}
            return self.answer(400 if dialect is gemini else 401, json.dumps({"error": error}))
        try:
            whole, events = dialect(body)
        except (Refused, KeyError) as error:
            return self.answer(400, json.dumps({"error": {"message": f"Refused: {error}"}}))
        if not (body.get("stream") or "alt=sse" in self.path):
            return self.answer(200, json.dumps(whole))
        names = [f"event: {each['type']}\n" if "type" in each else "" for each in events]
        stream = "".join(f"{name}data: {json.dumps(each)}\n\n" for name, each in zip(names, events, strict=True))
        return self.answer(200, stream + "data: [DONE]\n\n" * (dialect is chat), "text/event-stream")

    def answer(self, status, text, kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def strict_upstream():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
