"""Runs a program with a tracer in its interpreter. A script for the target's own Python.

    tracer_main.py SETTINGS (-m MODULE | SCRIPT) [ARGUMENT ...]

The tracer can note which functions run, park a thread at one, and put a changed function in the place of one. It
works through `sys.monitoring` and in memory, so no file of the program is changed. `Tracing` writes the SETTINGS.
"""

import contextlib
import importlib
import inspect
import json
import os
import runpy
import socket
import sys
import threading
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

_TOOL = 4  # the first ids are for debuggers, coverage and profilers, which the program may use itself
_CALLS_WATCHED = 32  # of each function, for a second thread


class Tracer:
    def __init__(self, settings: dict[str, Any]) -> None:
        self._monitoring: Any = sys.monitoring  # type: ignore[attr-defined]
        self._root: str = settings["root"] + os.sep
        self._own = tuple(self._root + each for each in settings["paths"])
        self._lab: tuple[int, str] = settings["port"], settings["route"]
        self._points = set(map(tuple, settings["points"]))
        self._lines: bool = settings["lines"]
        self._notes = None
        if settings["notes"]:  # each note is written at once, so a kill loses none
            self._notes = os.open(settings["notes"], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
        self._threads: dict[int, list[int]] = {}  # by the id of a function's code, who made its first calls

    def install(self) -> None:
        monitoring, events = self._monitoring, self._monitoring.events
        if monitoring.get_tool(_TOOL):  # the fork server's, which has switched off all that it saw
            monitoring.restart_events()
        else:
            monitoring.use_tool_id(_TOOL, "faultlab")
        monitoring.register_callback(_TOOL, events.PY_START, self._entered)
        monitoring.register_callback(_TOOL, events.PY_RETURN, self._left)
        monitoring.register_callback(_TOOL, events.PY_UNWIND, self._left)
        monitoring.register_callback(_TOOL, events.LINE, self._reached_line)
        leaves = any(edge == "exit" for _, edge in self._points)
        monitoring.set_events(_TOOL, events.PY_START | (events.PY_UNWIND if leaves else 0))

    def _entered(self, code: CodeType, _offset: int) -> object:
        if not (code.co_filename.startswith(self._own) and code.co_flags & inspect.CO_OPTIMIZED):
            return self._monitoring.DISABLE
        if id(code) not in self._threads:
            self._note_first_call(code)
        watched = self._notes is not None and self._note_thread(code)
        if (code.co_qualname, "enter") in self._points:
            self._ask(code, "enter")
            return None
        return None if watched else self._monitoring.DISABLE

    def _note_first_call(self, code: CodeType) -> None:
        self._threads[id(code)] = []
        self._note("entered", code, code.co_firstlineno)
        events = self._monitoring.events
        wanted = events.LINE if self._lines else 0
        if (code.co_qualname, "exit") in self._points:
            wanted |= events.PY_RETURN
        if wanted:
            self._monitoring.set_local_events(_TOOL, code, wanted)

    def _note_thread(self, code: CodeType) -> bool:
        """Note which thread entered a function, and return whether its next call is still of interest."""
        threads = self._threads[id(code)]
        threads.append(threading.get_ident())
        if threads[0] != threads[-1]:
            self._note("shared", code, code.co_firstlineno)
            return False
        return len(threads) < _CALLS_WATCHED

    def _left(self, code: CodeType, _offset: int, _result: object) -> None:
        if (code.co_qualname, "exit") in self._points and code.co_filename.startswith(self._own):
            self._ask(code, "exit")

    def _reached_line(self, code: CodeType, line: int) -> object:
        self._note("line", code, line)
        return self._monitoring.DISABLE

    def _note(self, kind: str, code: CodeType, line: int) -> None:
        if self._notes is not None:
            with contextlib.suppress(OSError):  # the lab notices a full disk by itself
                os.write(self._notes, os.fsencode(f"{kind} {code.co_filename.removeprefix(self._root)}:{line}\n"))

    def _ask(self, code: CodeType, edge: str) -> None:
        """Tell the lab of a point, and hold the whole thread until it answers, as the system may at any moment."""
        values = sys._getframe(2).f_locals
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        classes = {each.__name__ for name in names if name in values for each in type(values[name]).__mro__}
        body = json.dumps({"function": code.co_qualname, "edge": edge, "classes": sorted(classes)}).encode()
        port, route = self._lab
        with contextlib.suppress(OSError), socket.socket() as lab:
            lab.settimeout(None)
            lab.connect(("127.0.0.1", port))
            lab.sendall(f"POST {route} HTTP/1.0\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
            if lab.makefile("rb").read().endswith(b"done"):
                self._points.discard((code.co_qualname, edge))


def mutate(root: str, edit: dict[str, Any]) -> None:
    """Give a function the code that it would have if its file were edited."""
    path = os.path.join(root, edit["file"])
    with open(path, "rb") as file:
        source = file.read()
    changed = source[: edit["start"]] + edit["text"].encode() + source[edit["end"] :]
    place = edit["function"], edit["function_line"]
    codes = _codes_in(compile(changed, path, "exec", dont_inherit=True))
    [code] = (each for each in codes if (each.co_qualname, each.co_firstlineno) == place)
    holder = importlib.import_module(edit["file"].removesuffix(".py").removesuffix("/__init__").replace("/", "."))
    *classes, name = edit["function"].split(".")
    for each in classes:
        holder = getattr(holder, each)
    found = [each for each in _functions_in(vars(holder).get(name)) if each.__code__.co_filename == path]
    found = [each for each in found if each.__code__.co_firstlineno == code.co_firstlineno]
    if not found:
        sys.exit(f"MutantError: a decorator hides {edit['function']}")
    found[0].__code__ = code


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield each
            yield from _codes_in(each)


def _functions_in(value: object) -> Iterator[FunctionType]:
    """Yield the functions behind a value, through decorators, properties and class methods."""
    if isinstance(value, FunctionType):
        yield value
    for name in ("__wrapped__", "fget", "fset", "func"):
        if inner := getattr(value, name, None):
            yield from _functions_in(inner)


def main() -> None:
    settings, argv = json.loads(sys.argv[1]), sys.argv[2:]
    if sys.path[0] == os.path.dirname(__file__):
        sys.path[0] = os.getcwd() if argv[0] == "-m" else os.path.dirname(argv[0])
    if settings["points"] or settings["notes"]:
        Tracer(settings).install()
    if settings["edit"]:
        mutate(settings["root"], settings["edit"])
    if argv[0] == "-m":
        sys.argv = argv[1:]
        runpy.run_module(argv[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = argv
        runpy.run_path(argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
