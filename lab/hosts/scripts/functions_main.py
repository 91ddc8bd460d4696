"""Lists the functions in some files, as JSON. A script for the target's own Python, which knows its syntax.

functions_main.py ROOT FILE...
"""

import ast
import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path

Function = ast.FunctionDef | ast.AsyncFunctionDef


def functions(node: ast.AST, prefix: str = "") -> Iterator[tuple[str, Function]]:
    """Yield each `def` at any depth, with the name that Python gives it."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Function):
            yield prefix + child.name, child
            yield from functions(child, f"{prefix}{child.name}.<locals>.")
        elif isinstance(child, ast.ClassDef):
            yield from functions(child, f"{prefix}{child.name}.")
        elif not isinstance(child, ast.expr):
            yield from functions(child, prefix)


def first_line(function: Function) -> int:
    return min([function.lineno, *(each.lineno for each in function.decorator_list)])


def describe(file: str, source: bytes) -> Iterator[dict[str, object]]:
    for name, node in functions(ast.parse(source, file)):
        digest = hashlib.sha256(ast.dump(node).encode()).hexdigest()[:12]
        yield {"file": file, "name": name, "line": first_line(node), "last_line": node.end_lineno, "digest": digest}


def main() -> None:
    found: list[dict[str, object]] = []
    for file in sys.argv[2:]:
        try:
            found += describe(file, Path(sys.argv[1], file).read_bytes())
        except SyntaxError:
            continue  # such as a template: it cannot be imported either
    json.dump({"can_be_traced": hasattr(sys, "monitoring"), "functions": found}, sys.stdout)


if __name__ == "__main__":
    main()
