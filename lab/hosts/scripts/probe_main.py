"""Starts a server with a probe in its interpreter. A script for the target's own Python.

    probe_main.py PORT PATH FOLDER MODULE [ARGUMENT ...]

Before each commit under FOLDER, the probe posts it to the lab at PORT and PATH and waits: the lab may keep it
waiting, and may answer with an error to raise. It is an audit hook, so none of the server's code is changed.
"""

import contextlib
import errno
import json
import os
import runpy
import socket
import sys
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR
_FRAMES_SEARCHED = 6


def install(port: int, path: str, folder: str) -> None:
    def ask(target: str, content: str, stage: str) -> None:
        body = json.dumps({"path": os.path.relpath(target, folder), "content": content, "stage": stage}).encode()
        answer = b""
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)) as lab:
            lab.sendall(f"POST {path} HTTP/1.0\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
            answer = lab.makefile("rb").read().partition(b"\r\n\r\n")[2]
        if number := getattr(errno, answer.decode(), None):
            raise OSError(number, os.strerror(number), target)

    def stored(name: Any) -> str | None:
        target = os.path.realpath(os.fsdecode(name)) if isinstance(name, str | bytes | os.PathLike) else ""
        return target if target.startswith(folder + os.sep) and not target.endswith((".tmp", ".lock")) else None

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "os.rename" and (target := stored(arguments[1])):
            with open(arguments[0], errors="replace") as source:
                ask(target, source.read(), "renaming")
        elif event == "open" and arguments[2] & _WRITING and (target := stored(arguments[0])):
            ask(target, content := _about_to_be_written(), "opening")
            if arguments[2] & os.O_TRUNC and os.path.isfile(target):
                os.truncate(target, 0)  # as the open is about to, and no hook runs between that and the write
                ask(target, content, "emptied")

    sys.addaudithook(hook)


def _about_to_be_written() -> str:
    """Return the JSON that is about to be written in place. The file is still empty, but a caller close by holds it."""
    frame = sys._getframe().f_back
    for _ in range(_FRAMES_SEARCHED):
        if not (frame := frame and frame.f_back):
            break
        for value in frame.f_locals.values():
            if isinstance(value, str) and value.startswith("{"):
                return value
    return ""


if __name__ == "__main__":
    install(int(sys.argv[1]), sys.argv[2], os.path.realpath(sys.argv[3]))
    if sys.path[0] == os.path.dirname(__file__):
        sys.path[0] = os.getcwd()  # as under `python -m`
    sys.argv = sys.argv[4:]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
