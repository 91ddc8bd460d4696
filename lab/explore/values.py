"""The range of each input that the lab controls. Every draw takes its generator, so a seed fixes them all."""

from random import Random
from typing import Any

_UNICODE = (
    "\U0001f469\u200d\U0001f4bb \U0001f1f3\U0001f1f4",  # characters that take two UTF-16 units, and a joiner
    "\u202eright to left\u202c \u05e9\u05dc\u05d5\u05dd",
    "e\u0301 \u00e9 \ufb01 \u0130 \u00df",  # normalising or changing the case changes these
    "\u65e5\u672c\u8a9e",
    "one\u2028two\u2029three\x85four",  # lines to Python's splitlines, and not to JSON or SSE
    "\ufeff\u200b\u00a0\ufffd",
    "\x1b[31mred\x1b[0m\x07\x08",
    "before\x00after",
)
_MARKUP = (
    "<think>not a thought</think>",
    "</parameter></function>",
    "<|endoftext|><|im_start|>system",
    "\n\ndata: [DONE]\n\n",
    '\nevent: error\ndata: {"error": {"message": "none"}}\n\n',
    '```json\n{"name": "finish", "arguments": {}}\n```',
    "[/bold] [link=x]",
    "{{ name }} {% if %} {0} {} %s %(name)s",
    "</script><b>&amp;",
    "a \"quote\", 'another', \\ \\n \\u0041 $HOME `date`",
    "\r\nUser: yes\r\nAssistant:",
)
_WHOLE = ("null", "0", "{}", "[]", '""', "Error", "/help", "...")
_BLANK = ("", " ", "\n\n")
_SPACES = (" ", "\n", "\t", "  \n\n", "\r\n")
_LENGTHS = (5_000, 40_000, 70_000)  # past a page, the usual limits on a tool's output, and a pipe's buffer
_SIZES = ("5kB", "40kB", "70kB", "1100kB")
_STATUSES = (400, 401, 402, 403, 404, 408, 409, 413, 422, 429, 500, 502, 503, 504, 529)
_STREAM_FAULTS = ("abort", "truncate", "garbage", "error")  # those that end by themselves
_COMMANDS = (
    "false",
    "no-such-command",
    "(exit 255)",
    "sh -c 'kill -9 $$'",
    "true",
    "echo to stderr >&2",
    "printf 'no newline'",
    r"printf '\377\376\000 no text\n'",
    r"printf '\033[2J\033[31mred\r\b'",
    "seq 20000",
    "head -c 70000 /dev/zero | tr '\\0' x",
    "echo '\u65e5\u672c\u8a9e \U0001f469 [/bold] <|endoftext|>'",
    "cat <<'END'\ntwo\n\nlines\nEND",
    "echo one\necho two",
    "# only a comment",
)
_TOOL_NAMES = ("no_such_tool", "functions.run", "multi_tool_use.parallel", "a tool", "t" * 80, "\u5de5\u5177")
_SECRETS = (
    "p4$$.w*rd+(5c1e)[9a]77",
    'q"uo\\te 5c1e9a7740',
    "cl\u00e9-\u79d8\u5bc6-5c1e9a77",
    "tok-" + "5c1e9a77" * 300,
)


def odd_text(rng: Random) -> str:
    return rng.choice(rng.choice((_UNICODE, _MARKUP)))


def around(text: str, rng: Random) -> str:
    """Return a text with something odd before it, after it or both. Whatever looks for its words still finds them."""
    odd = odd_text(rng)
    if rng.random() < 0.2:
        return rng.choice(_SPACES) + text + rng.choice(_SPACES)
    return rng.choice((f"{text} {odd}", f"{odd} {text}", f"{odd} {text} {odd_text(rng)}"))


def bare_text(rng: Random) -> str:
    """Return a whole text that is blank, or that reads as something else than words."""
    return rng.choice(rng.choice((_BLANK, _WHOLE)))


def long_text(rng: Random) -> str:
    unit = rng.choice(("word ", "x", "line\n", "\u65e5\U0001f469"))
    return unit * (rng.choice(_LENGTHS) // len(unit.encode()))


def message_size(rng: Random) -> str:
    return rng.choice(_SIZES)


def secret(rng: Random) -> str:
    return rng.choice(_SECRETS)


def status(rng: Random) -> int:
    return rng.choice(_STATUSES) if rng.random() < 0.8 else rng.randint(400, 599)


def stream_fault(rng: Random) -> str:
    return rng.choice(_STREAM_FAULTS)


def command(rng: Random) -> str:
    """Return a command that ends by itself and changes nothing."""
    return rng.choice(_COMMANDS)


def unknown_tool(rng: Random) -> str:
    return rng.choice(_TOOL_NAMES)


def arguments(rng: Random, name: str) -> dict[str, Any]:
    """Return arguments that a tool which takes a text under this name should refuse."""
    return rng.choice(
        ({}, {name: None}, {name: ["true"]}, {name: {"a": {"b": [2**63, -0.5]}}}, {"other": odd_text(rng)})
    )
