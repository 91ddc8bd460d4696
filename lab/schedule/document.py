"""Bytes to a tree of nodes that remember their lines.

Scalars stay text: only the grammar knows whether `no` is a message or a flag.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

import yaml

MAX_FILE_BYTES = 8 * 2**20
MAX_NODES = 200_000  # after aliases are expanded
MAX_TEXT_CHARS = 64 * 2**20  # likewise
MAX_DEPTH = 50

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_JSON_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\.")
# The usual causes of a syntax error: what the line looks like, over how many lines the parser may be late to
# notice, and the cure.
_HINTS = (
    (r"^ *\t", 1, "indent with spaces, not tabs"),
    (r"^```", 1, "remove the Markdown fence"),
    (r"^\s*(//|/\*)", 2, "a comment starts with '#', and JSON has none"),
    (r"^[ -]*(\w+:)?\xa0", 2, "replace the no-break space with an ordinary one"),
    (r"\$\{", 1, "inside [...] or {...}, quote a value that holds ${...}"),
    (r"^[ -]*\w+: +([*@`%]|[^'\"\[{ ].*:( |$))", 1, "quote text that holds ': ' or starts with * @ ` or %"),
)


class Problem(Exception):
    """What is wrong, and on which line. The caller adds the file's name."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line, self.cause = line, cause


@dataclass(frozen=True, slots=True)
class Scalar:
    line: int
    text: str
    plain: bool = True  # not quoted

    @property
    def empty(self) -> bool:
        return self.plain and not self.text

    @property
    def null(self) -> bool:
        return self.plain and self.text in ("", "~", "null", "Null", "NULL")


@dataclass(frozen=True, slots=True)
class Items:
    line: int
    items: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Pairs:
    line: int
    values: dict[str, "Node"]
    key_lines: dict[str, int]


Node = Scalar | Items | Pairs


def parse_document(text: str) -> Node:
    is_json = _is_json(text)
    source = _json_as_yaml(text) if is_json else text
    try:
        return _Builder(yaml.parse(source, Loader=_LOADER), is_json=is_json).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_problem(error, source) from None
    except (yaml.reader.ReaderError, UnicodeEncodeError):
        bad = yaml.reader.Reader.NON_PRINTABLE.search(source)
        line = source.count("\n", 0, bad.start() if bad else 0) + 1
        raise Problem(line, "a control character; write it as an escape inside double quotes") from None


def _syntax_problem(error: yaml.MarkedYAMLError, source: str) -> Problem:
    mark = error.problem_mark or error.context_mark
    line = mark.line + 1 if mark else 1
    language = "JSON or YAML" if source.lstrip().startswith("{") else "YAML"
    cause = f"not valid {language}: {error.problem}" + (f" ({error.context})" if error.context else "")
    lines = source.split("\n", line)[:line]
    for pattern, reach, hint in _HINTS:
        for number in range(len(lines), max(0, len(lines) - reach), -1):
            if re.search(pattern, lines[number - 1][:1000]):
                return Problem(number, f"{cause}; {hint}")
    return Problem(line, cause)


def _is_json(text: str) -> bool:
    try:
        return text.lstrip().startswith("{") and json.loads(text) is not None
    except (ValueError, RecursionError):
        return False


def _json_as_yaml(text: str) -> str:
    """JSON is YAML but for tabs, surrogate-pair escapes and a few characters that YAML takes for controls."""
    text = _JSON_ESCAPE.sub(lambda m: json.loads(f'"{m[0]}"') if len(m[0]) > 2 else m[0], text)
    return re.sub("[\x7f-\x9f\u2028\u2029]", lambda m: f"\\u{ord(m[0]):04x}", text.replace("\t", " "))


class _Builder:
    """Builds nodes from parser events, and counts what aliases would expand to without expanding them."""

    def __init__(self, events: Iterator[yaml.Event], *, is_json: bool) -> None:
        self._events, self._is_json = events, is_json
        self._anchors: dict[str, tuple[Node, int, int, int]] = {}
        self._nodes = self._chars = self._deepest = 0

    def document(self) -> Node:
        found = []
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                node = self._node(next(self._events), 0)
                if not (isinstance(node, Scalar) and node.empty):
                    found.append(node)
            if len(found) > 1:
                raise Problem(found[1].line, "a second document; a file holds one")
        if not found:
            raise Problem(1, "the file is empty")
        return found[0]

    def _node(self, event: yaml.Event, depth: int) -> Node:
        assert isinstance(event, yaml.NodeEvent) and event.start_mark
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise Problem(line, f"alias *{event.anchor} has no finished anchor before it")
            node, nodes, chars, height = self._anchors[event.anchor]
            self._count(line, nodes, chars, depth + height)
            return node
        nodes, chars, deepest = self._nodes, self._chars, self._deepest
        self._deepest = depth
        self._count(line, 1, len(event.value) if isinstance(event, yaml.ScalarEvent) else 0, depth)
        if isinstance(event, yaml.ScalarEvent):
            if event.tag and not event.tag.startswith("tag:yaml.org"):
                raise Problem(line, f"YAML reads {event.tag} as a tag; quote text that starts with '!'")
            plain = not event.style and not event.tag
            # JSON quotes all its text, so there a bare null cannot be the word.
            node = Scalar(line, "" if self._is_json and plain and event.value == "null" else event.value, plain)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Items(line, tuple(self._children(depth)))
        else:
            node = self._pairs(line, self._children(depth))
        if event.anchor:
            size = (self._nodes - nodes, self._chars - chars, self._deepest - depth)
            self._anchors[event.anchor] = (node, *size)
        self._deepest = max(deepest, self._deepest)
        return node

    def _children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield self._node(event, depth + 1)

    def _count(self, line: int, nodes: int, chars: int, depth: int) -> None:
        self._nodes += nodes
        self._chars += chars
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise Problem(line, f"nested deeper than the limit of {MAX_DEPTH} levels")
        if self._nodes > MAX_NODES:
            raise Problem(line, f"more values than the limit of {MAX_NODES:,}, with aliases expanded")
        if self._chars > MAX_TEXT_CHARS:
            raise Problem(line, f"more text than the limit of {MAX_TEXT_CHARS >> 20} MiB, with aliases expanded")

    @staticmethod
    def _pairs(line: int, children: Iterator[Node]) -> Pairs:
        own = Pairs(line, {}, {})
        merged: list[Node] = []
        for key in children:
            value = next(children)
            if not isinstance(key, Scalar):
                raise Problem(key.line, "a key must be text")
            if key.plain and key.text == "<<":
                merged += list(value.items) if isinstance(value, Items) else [value]
            elif key.text in own.values:
                raise Problem(key.line, f"duplicate key {key.text!r} (first on line {own.key_lines[key.text]})")
            else:
                own.values[key.text], own.key_lines[key.text] = value, key.line
        for other in merged:
            if not isinstance(other, Pairs):
                raise Problem(other.line, "'<<' merges only mappings")
            for name, value in other.values.items():
                own.values.setdefault(name, value)
                own.key_lines.setdefault(name, other.key_lines[name])
        return own
