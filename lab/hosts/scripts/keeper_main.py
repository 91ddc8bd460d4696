"""The keeper and the fork server. A script: it runs under any Python, with only the standard library.

A keeper starts one server at a time and adopts all that the server leaves behind. When its connection to the
lab ends, for whatever reason, it ends them all. Orders and reports are lines of JSON. If an order
has rules, the keeper contains its servers with a guard (`guard_main.py`).

    keeper_main.py keep FD...          keep, for the lab at the other end of each FD
    keeper_main.py fork SOCKET WARM    run the script WARM once, then fork a keeper for each connection

A second fork server, at SOCKET.configured, has also called the script's `configure`. SOCKET.modules lists what was
imported. A fork server may itself be forked from another, which has imported only the dependencies.
"""

import contextlib
import ctypes
import gc
import importlib.util
import json
import os
import runpy
import select
import shutil
import signal
import socket
import sys
import traceback
from typing import Any

Order = dict[str, Any]

OWNER = ".owner"  # ends the name of the file that marks a scratch folder as ours

_PR_SET_CHILD_SUBREAPER = 36
_NEW_MOUNTS, _NEW_USERS, _NEW_PIDS = 0x20000, 0x10000000, 0x20000000
_MS_REC_PRIVATE = 0x4000 | 0x40000
_CAUGHT = (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_LIBC = ctypes.CDLL(None, use_errno=True)
_set_by_imports: dict[str, str] = {}  # variables that a server would have set for itself, had it not been forked


def _load_beside(name: str) -> Any:
    """Import a module from this folder, which is kept off the import path, where a server would find it."""
    spec = importlib.util.spec_from_file_location(name, os.path.join(os.path.dirname(__file__), f"{name}.py"))
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


guard_main = _load_beside("guard_main")


class Keeper:
    def __init__(self, lab: socket.socket) -> None:
        self._lab = lab
        self._server: int | None = None
        self._scratch: str | None = None
        self._guard: Any = None

    def keep(self) -> Order:
        """Obey the lab until it hangs up. Return only in a newly forked server, with the order that started it."""
        _LIBC.prctl(_PR_SET_CHILD_SUBREAPER, 1)
        signals, wake = socket.socketpair()
        wake.setblocking(False)
        signal.set_wakeup_fd(wake.fileno())
        for number in _CAUGHT:
            signal.signal(number, lambda *_: None)
        try:
            self._report(keeper=os.getpid())
            order = self._follow_orders(signals)
        except OSError:
            order = None
        if order is None:
            self._end_everything()
            os._exit(0)
        signal.set_wakeup_fd(-1)
        for number in _CAUGHT:
            signal.signal(number, signal.default_int_handler if number == signal.SIGINT else signal.SIG_DFL)
        for each in (signals, wake, self._lab):
            each.close()
        return order

    def _follow_orders(self, signals: socket.socket) -> Order | None:
        unread = b""
        while True:
            ready, _, _ = select.select([self._lab, signals], [], [])
            if signals in ready:
                if set(signals.recv(4096)) - {signal.SIGCHLD}:
                    return None
                self._reap()
            if self._lab in ready:
                if not (data := self._lab.recv(65536)):
                    return None
                *lines, unread = (unread + data).split(b"\n")
                for line in lines:
                    order: Order = json.loads(line)
                    if "argv" in order and self._fork(order):
                        return order
                    if "signal" in order and self._server:  # not yet reaped, so the id is still the server's
                        with contextlib.suppress(ProcessLookupError):  # it may have no group yet
                            (os.killpg if order.get("group") else os.kill)(self._server, order["signal"])
                    if "retire" in order:
                        self._guard.retire()
                        self._report(retired=True)
                    self._scratch = order.get("scratch", self._scratch)

    def _fork(self, order: Order) -> bool:
        """Fork a server, and return True in it and False in the keeper."""
        if order["rules"] and not self._guard:
            try:
                self._guard = guard_main.Guard(order["rules"])
            except OSError as error:
                self._report(error=f"the agent cannot be contained ({error.strerror}); --no-containment plays without")
                return False
        fork = self._guard.fork if self._guard else os.fork
        if not order["pid1"]:
            self._server = fork()
        else:
            answer, tell = os.pipe()
            if (helper := fork()) == 0:
                os.close(answer)
                _become_pid1(tell)
                return True
            os.close(tell)
            said = os.read(answer, 4096).decode()
            os.close(answer)
            os.waitpid(helper, 0)
            if not said.isdigit():
                self._report(error=f"this machine allows no pid namespace ({said})")
                return False
            self._server = int(said)
        if self._server:
            self._report(started=self._server)
        return not self._server

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._server:
                    self._server = None
                    self._report(exited=os.waitstatus_to_exitcode(ended[1]))

    def _report(self, **news: object) -> None:
        self._lab.sendall(json.dumps(news).encode() + b"\n")

    def _end_everything(self) -> None:
        """Kill our children, whose own children then become ours, until there are none."""
        with contextlib.suppress(ChildProcessError):
            while True:
                children = guard_main.children_by_parent().get(os.getpid(), [])
                for pid in children:
                    with contextlib.suppress(OSError):
                        os.kill(pid, signal.SIGKILL)
                for pid in children:
                    os.waitpid(pid, 0)
                os.waitpid(-1, os.WNOHANG)
        if self._scratch:  # a lab that is still alive has taken this order back
            if self._guard and self._guard.retired:
                guard_main.Guard(self._guard.rules)  # or the keeper itself could change no file
            remove_scratch(self._scratch)


def remove_scratch(folder: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if not os.path.exists(folder):
        with contextlib.suppress(OSError):
            os.unlink(folder + OWNER)


def _become_pid1(tell: int) -> None:
    """Fork the first process of a new pid namespace, and return only in it. `tell` gets its outside id or the error."""
    try:
        uid, gid = os.getuid(), os.getgid()
        if _LIBC.unshare(_NEW_PIDS | _NEW_MOUNTS) != 0:
            if _LIBC.unshare(_NEW_PIDS | _NEW_MOUNTS | _NEW_USERS) != 0:
                raise OSError(os.strerror(ctypes.get_errno()))
            for name, text in (
                ("setgroups", "deny"),
                ("uid_map", f"{uid} {uid} 1"),
                ("gid_map", f"{gid} {gid} 1"),
            ):
                with open(f"/proc/self/{name}", "w") as file:
                    file.write(text)
        if (pid := os.fork()) == 0:
            os.close(tell)
            if _LIBC.mount(None, b"/", None, _MS_REC_PRIVATE, None) == 0:
                _LIBC.mount(b"proc", b"/proc", b"proc", 0, None)
            return
        os.write(tell, str(pid).encode())
    except OSError as error:
        os.write(tell, str(error).encode())
    os._exit(0)


def become_server(order: Order) -> None:
    argv = order["argv"]
    try:
        os.setsid()
        log = os.open(order["log"], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
        for source, target in ((os.open(os.devnull, os.O_RDONLY), 0), (log, 1), (log, 2)):
            os.dup2(source, target)
        if order.get("pipe"):
            with socket.socket(socket.AF_UNIX) as pipe:
                pipe.connect(order["pipe"])
                os.dup2(pipe.fileno(), 0)
                os.dup2(pipe.fileno(), 1)
        os.chdir(order["cwd"])
        if user := order.get("user"):
            os.setgroups([])
            os.setgid(user)
            os.setuid(user)
        # Landlock cannot be undone, so a fork server, whose forks each write somewhere else, has only the guard.
        if order["rules"] and not order["forks"]:
            guard_main.lock_in(order["rules"])
        if not order["warm"]:
            os.execve(argv[0], argv, order["env"])
    except OSError:
        traceback.print_exc()
        os._exit(127)
    _change_import_path(os.environ.get("PYTHONPATH"), order["env"].get("PYTHONPATH"))
    os.environ.clear()
    os.environ.update(order["env"] | _set_by_imports)
    if "tempfile" in sys.modules:
        sys.modules["tempfile"].tempdir = None  # type: ignore[attr-defined]
    if argv[2:4] == [__file__, "fork"]:
        become_server(Keeper(serve_forks(*argv[4:6])).keep())
    elif argv[1] == "-m":
        sys.argv = argv[2:]
        runpy.run_module(argv[2], run_name="__main__", alter_sys=True)
    else:
        sys.argv = argv[1:]
        runpy.run_path(argv[1], run_name="__main__")


def _change_import_path(old: str | None, new: str | None) -> None:
    if new != old:
        kept = [folder for folder in sys.path if folder not in (old or "").split(os.pathsep)]
        sys.path[:] = [*(new.split(os.pathsep) if new else ()), *kept]


def serve_forks(path: str, warm_script: str) -> socket.socket:
    """Run the warm script, then fork for each connection. Return only in a new child, with its connection."""
    gc.disable()
    before = dict(os.environ)
    script = runpy.run_path(warm_script, run_name="__main__")
    sys.stdout.flush()
    sys.stderr.flush()
    listening, tell = os.pipe()
    if os.fork() == 0:
        os.close(listening)
        script["configure"]()
        with open(path + ".modules", "w") as file:
            json.dump(list(sys.modules), file)
        path += ".configured"
    else:
        os.close(tell)
        tell = listening
        os.read(listening, 1)  # ends when the other listens, or has failed
    _set_by_imports.update(os.environ.items() - before.items())
    gc.freeze()  # or the collector would touch, and so copy, every page in every child
    gc.enable()
    sys.stdout.flush()
    sys.stderr.flush()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path + ".new")
        listener.listen(64)
        os.rename(path + ".new", path)
        os.close(tell)
        while True:
            connection, _ = listener.accept()
            if os.fork() == 0:
                return connection
            connection.close()


def fork_per_socket(descriptors: list[int]) -> socket.socket:
    """Give each descriptor a process of its own, and return in each with its socket."""
    if len(descriptors) == 1:
        return socket.socket(fileno=descriptors[0])
    while descriptors:
        own = descriptors.pop()
        if os.fork() == 0:
            for other in descriptors:
                os.close(other)
            return socket.socket(fileno=own)
        os.close(own)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(0)


if __name__ == "__main__":
    lab = fork_per_socket(list(map(int, sys.argv[2:]))) if sys.argv[1] == "keep" else serve_forks(*sys.argv[2:4])
    become_server(Keeper(lab).keep())
