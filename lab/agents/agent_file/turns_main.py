"""The worker of an agent with no server. For each request of the lab, it runs a process or calls a function.

A script for any Python from 3.9, with only the standard library.

    turns_main.py PORT FORKED [MODULE:FUNCTION...]

An answer is lines of JSON: each piece of output as `out`, and at last `error`, which is empty after a success. If the
lab hangs up, a process gets SIGINT, a task is cancelled, and a generator is closed.
"""

from __future__ import annotations

import codecs
import contextlib
import importlib.util
import json
import os
import select
import signal
import socket
import sys
from typing import Any

_MOST_ERROR_BYTES = 4000


def _load_beside(name: str) -> Any:
    spec = importlib.util.spec_from_file_location(name, os.path.join(os.path.dirname(__file__), f"{name}.py"))
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


python_main = _load_beside("python_main")


class Turn:
    """One request. The answer to `/whole` is sent at its end, with a status that says whether it succeeded."""

    def __init__(self, connection: socket.socket, path: str, order: dict[str, Any]) -> None:
        self.connection, self.order, self.hung_up = connection, order, False
        self._held: list[bytes] | None = [] if path == "/whole" else None
        if self._held is None:
            self._send(b"HTTP/1.0 200 OK\r\n\r\n")

    def say(self, **fields: str) -> None:
        line = json.dumps(fields).encode() + b"\n"
        if self._held is None:
            self._send(line)
        else:
            self._held.append(line)

    def end(self, error: str) -> None:
        self.say(error=error)
        if self._held is not None:
            self._send(b"HTTP/1.0 %d -\r\n\r\n" % (422 if error else 200) + b"".join(self._held))
        with contextlib.suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)

    def _send(self, data: bytes) -> None:
        with contextlib.suppress(OSError):
            self.connection.sendall(data)


def next_turn(listener: socket.socket) -> Turn:
    while True:
        connection, _ = listener.accept()
        with contextlib.suppress(OSError, ValueError, IndexError, KeyError), connection.makefile("rb") as request:
            path, headers = request.readline().decode().split()[1], {}
            while line := request.readline().strip():
                name, _, value = line.partition(b":")
                headers[name.lower()] = value
            return Turn(connection, path, json.loads(request.read(int(headers[b"content-length"]))))
        connection.close()  # the lab was only looking whether the port is open


def fork_process(turn: Turn, *, warm: bool) -> list[str]:
    """Run a turn's process from a fork of its own, which watches it. Return only in a warm one, with what to run."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # the process gets it too, and this ends with that
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    order, (output, its_output), (errors, its_errors) = turn.order, os.pipe(), os.pipe()
    if pid := os.fork():
        os.close(its_output)
        os.close(its_errors)
        _watch(turn, pid, output, errors)
        os._exit(0)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    turn.connection.close()
    with open(os.path.join(os.environ["TMPDIR"], f"input-{os.getpid()}"), "w+", encoding="utf-8") as given:
        os.unlink(given.name)
        given.write(order["stdin"])
        given.seek(0)
        for source, target in ((given.fileno(), 0), (its_output, 1), (its_errors, 2)):
            os.dup2(source, target)
    for descriptor in (output, its_output, errors, its_errors):
        os.close(descriptor)
    os.environ.update(order["env"])
    words: list[str] = order.get("python", [])
    if words and warm:
        return words
    argv = [order["interpreter"], python_main.__file__, *words] if words else order["run"]
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # which Python ignores
    try:
        os.execvp(argv[0], argv)
    except (OSError, ValueError) as error:
        os.write(2, f"{argv[0]}: {error}\n".encode())
        os._exit(127)


def _watch(turn: Turn, pid: int, output: int, errors: int) -> None:
    decoder, said, status = codecs.getincrementaldecoder("utf-8")("replace"), b"", None
    pipes: list[Any] = [output, errors]
    lab = [turn.connection]
    while pipes:
        ready = select.select(pipes + lab, [], [], 0.1)[0]
        if turn.connection in ready:
            lab.clear()
            _interrupt(pid)
        for pipe in set(ready) & set(pipes):
            if not (data := os.read(pipe, 65536)):
                pipes.remove(pipe)
            elif pipe == output:
                turn.say(out=decoder.decode(data))
            else:
                os.write(2, data)
                said = (said + data)[-_MOST_ERROR_BYTES:]
        if not ready and (ended := os.waitpid(pid, os.WNOHANG))[0]:  # and a process that it left has its pipes
            status = ended[1]
            break
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1] if status is None else status)
    turn.end(f"exit code {code}: {_last_error(said.decode(errors='replace'))}" if code else "")


def _last_error(text: str) -> str:
    lines = [line for line in text.splitlines() if line.strip()]
    named = [line for line in lines if line.partition(":")[0].endswith(("Error", "Exception"))]
    return (named or lines or [""])[-1]


def _interrupt(pid: int) -> None:
    """Send SIGINT to a process and to its descendants, as Ctrl-C would."""
    family = [pid]
    for member in family:
        with contextlib.suppress(OSError), open(f"/proc/{member}/task/{member}/children") as children:
            family += map(int, children.read().split())
    for member in family:
        with contextlib.suppress(OSError):
            os.kill(member, signal.SIGINT)


def serve_processes(listener: socket.socket, *, warm: bool) -> list[str]:
    """Serve with no threads, so that it is safe to fork."""

    def shut_down(*_: object) -> None:
        listener.close()
        with contextlib.suppress(ChildProcessError):
            os.wait()  # since SIGCHLD is ignored, this waits for all of them
        os._exit(0)

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, shut_down)
    while True:
        turn = next_turn(listener)
        if os.fork() == 0:
            listener.close()
            return fork_process(turn, warm=warm)
        turn.connection.close()


if __name__ == "__main__":
    port, forked, *names = sys.argv[1:]
    if names:
        python_main.prepare(os.getcwd())
        functions = _load_beside("functions_main").Functions(names)
        functions.serve(socket.create_server(("127.0.0.1", int(port))), next_turn)
    else:
        python_main.run(serve_processes(socket.create_server(("127.0.0.1", int(port))), warm=forked == "1"))
