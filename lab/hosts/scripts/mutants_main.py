"""Lists the small regressions that some files could suffer, as JSON. A script for the target's own Python.

    mutants_main.py ROOT FILE...

Logging is left alone, and so is code outside functions, which a fork server has already run.
"""

import ast
import copy
import hashlib
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

Function = ast.FunctionDef | ast.AsyncFunctionDef
Change = tuple[str, ast.stmt | ast.expr, ast.stmt | ast.expr, str]  # its kind, the first and last node, the new text

_LOGS = re.compile(r"(await )?(\w+\.)*_?(log|logger|logging|warnings)\.\w+\(")
_LOCKS = re.compile(r"lock|guard|mutex|semaphore|state$", re.IGNORECASE)
_BOUNDS = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}


def _outermost(node: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[tuple[str, Function]]:
    for child in node.body:
        if isinstance(child, Function):
            yield prefix + child.name, child
        elif isinstance(child, ast.ClassDef):
            yield from _outermost(child, f"{prefix}{child.name}.")


def _is_call(node: ast.stmt) -> bool:
    """Return whether a statement is a call made only for what it does, other than logging."""
    if not isinstance(node, ast.Expr) or _LOGS.match(ast.unparse(node)):
        return False
    return isinstance(node.value.value if isinstance(node.value, ast.Await) else node.value, ast.Call)


def _has_side_effect(node: ast.stmt) -> bool:
    stores = isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Attribute | ast.Subscript)
    return stores or _is_call(node)


def _only_logs(body: list[ast.stmt]) -> bool:
    return all(_LOGS.match(ast.unparse(statement)) for statement in body)


def _changes(node: ast.AST) -> Iterator[Change]:
    if isinstance(node, ast.Expr) and _is_call(node):
        yield "dropped-call", node, node, "pass"
        if isinstance(node.value, ast.Await):  # it still happens, but nobody waits for it
            yield "no-await", node, node, f"__import__('asyncio').ensure_future({ast.unparse(node.value.value)})"
    if isinstance(node, ast.IfExp | ast.While) or (
        isinstance(node, ast.If) and not _only_logs(node.body + node.orelse)
    ):
        yield "flipped-condition", node.test, node.test, f"(not ({ast.unparse(node.test)}))"
    if isinstance(node, ast.With | ast.AsyncWith):
        for item in node.items:
            held = item.context_expr
            if _LOCKS.search(ast.unparse(held.func if isinstance(held, ast.Call) else held)):
                yield "no-lock", held, held, f"__import__('contextlib').nullcontext({ast.unparse(held)})"
    if isinstance(node, ast.Compare) and type(node.ops[0]) in _BOUNDS:
        moved = copy.copy(node)
        moved.ops = [_BOUNDS[type(node.ops[0])](), *node.ops[1:]]
        yield "off-by-one", node, node, f"({ast.unparse(moved)})"
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub) and ast.unparse(node.right) == "1":
        yield "off-by-one", node, node, f"({ast.unparse(node.left)})"
    for _, block in ast.iter_fields(node):
        statements = [each for each in block if isinstance(each, ast.stmt)] if isinstance(block, list) else []
        for first, second in pairwise(statements):
            differ = _has_side_effect(first) and _has_side_effect(second) and ast.dump(first) != ast.dump(second)
            if differ and (_is_call(first) or _is_call(second)):
                yield "swapped", first, second, f"{ast.unparse(second)}; {ast.unparse(first)}"


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not (isinstance(node, ast.Expr) and _LOGS.match(ast.unparse(node))) and not isinstance(node, ast.JoinedStr):
        for child in ast.iter_child_nodes(node):
            yield from _walk(child)


def mutants(file: str, source: bytes) -> Iterator[dict[str, Any]]:
    starts = [0, *accumulate(map(len, source.splitlines(keepends=True)))]
    starts[0] = 3 if source.startswith(b"\xef\xbb\xbf") else 0
    alike: Counter[str] = Counter()
    for name, function in _outermost(ast.parse(source, file)):
        first_line = min([function.lineno, *(each.lineno for each in function.decorator_list)])
        for kind, first, last, text in (change for node in _walk(function) for change in _changes(node)):
            if first.lineno < function.body[0].lineno:  # in a decorator or a default, which ran on import
                continue
            start = starts[first.lineno - 1] + first.col_offset
            end = starts[(last.end_lineno or 0) - 1] + (last.end_col_offset or 0)
            before = ast.unparse(first) if first is last else f"{ast.unparse(first)}; {ast.unparse(last)}"
            alike[what := f"{file} {name} {kind} {before}"] += 1
            yield {
                "id": hashlib.sha256(f"{what} {alike[what]}".encode()).hexdigest()[:8],  # it outlasts edits elsewhere
                "kind": kind,
                "line": first.lineno,
                "last_line": last.end_lineno,
                "before": before,
                "edit": {
                    "file": file,
                    "function": name,
                    "function_line": first_line,
                    "start": start,
                    "end": end,
                    "text": text,
                },
            }


if __name__ == "__main__":
    json.dump(
        [each for file in sys.argv[2:] for each in mutants(file, Path(sys.argv[1], file).read_bytes())], sys.stdout
    )
