"""The guard, which decides where a contained process may connect and write. A script, with only the standard library.

A seccomp filter hands the guard each system call that names an address or changes a file, and the guard lets it go
on, or refuses it and notes what it was. Landlock holds the same line for files in the kernel. Neither needs root or a
namespace. A keeper has a guard for its servers; `containment.py` makes the rules.

    guard_main.py RULES PROGRAM ARGUMENT...    run one program under a guard
"""

import _thread
import contextlib
import ctypes
import errno
import fcntl
import json
import os
import runpy
import select
import signal
import socket
import struct
import sys
import warnings
from typing import Any

Rules = dict[str, Any]

# What a call needs of its path. If that is not so, it fails by itself and has changed nothing.
NEW, OLD, EITHER = "new", "old", "either"
# For each path that a call changes: which argument is its folder and which its name, whether a link is followed, and
# what it needs.
FILE_CALLS: dict[str, list[tuple[int | None, int | None, bool, str]]] = {
    **{name: [(None, 0, True, EITHER)] for name in ("open", "creat")},
    "openat": [(0, 1, True, EITHER)],
    **{name: [(None, 0, False, NEW)] for name in ("mkdir", "mknod")},
    **{name: [(0, 1, False, NEW)] for name in ("mkdirat", "mknodat")},
    **{name: [(None, 1, False, NEW)] for name in ("link", "symlink")},
    "linkat": [(2, 3, False, NEW)],
    "symlinkat": [(1, 2, False, NEW)],
    "rename": [(None, 0, False, OLD), (None, 1, False, EITHER)],
    **{name: [(0, 1, False, OLD), (2, 3, False, EITHER)] for name in ("renameat", "renameat2")},
    **{name: [(None, 0, False, OLD)] for name in ("unlink", "rmdir", "lchown", "lsetxattr", "lremovexattr")},
    "unlinkat": [(0, 1, False, OLD)],
    **{
        name: [(None, 0, True, OLD)]
        for name in ("truncate", "chmod", "chown", "utime", "utimes", "setxattr", "removexattr")
    },
    **{name: [(0, 1, True, OLD)] for name in ("fchmodat", "fchownat", "futimesat", "utimensat")},
    **{name: [(0, None, True, OLD)] for name in ("fchmod", "fchown", "fsetxattr", "fremovexattr")},
    **{name: [(0, None, True, OLD)] for name in ("pwrite64", "pwritev")},  # filtered only for a slow disk
}
SOCKET_CALLS = ("connect", "bind", "sendto", "sendmsg", "sendmmsg")
SYNC_CALLS = ("fsync", "fdatasync", "sync", "syncfs", "msync", "pwritev2")  # filtered only where the power may be lost
FLAGS_IN = {"open": 1, "openat": 2}  # the argument that holds the flags

_NO_FOLLOW_IN = {"fchownat": 4, "utimensat": 3}  # the argument that may hold AT_SYMLINK_NOFOLLOW
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW = -100, 0x100
_DEVICES = tuple(f"/dev/{name}" for name in ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts"))
_SHARED_MEMORY = "/dev/shm"
_OWN_NAMES = {
    "/proc/self/": "",
    "/proc/thread-self/": "",
    "/dev/fd/": "fd/",
    **{f"/dev/std{name}": f"fd/{number}" for number, name in enumerate(("in", "out", "err"))},
}
_MOST_NOTES = 100
_SEEM_TO_SUCCEED, _HOLD = -1, -2  # in the place of an error
_LOOK_EVERY_MS = 10  # whether the disk is still slow

_LIBC = ctypes.CDLL(None, use_errno=True)
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 36, 38
_SET_MODE_FILTER, _NEW_LISTENER, _WAIT_KILLABLE = 1, 8, 32
_RECEIVE, _SEND, _SET_FLAGS, _SYNC_WAKE_UP, _CONTINUE = 0xC0502100, 0xC0182101, 0x40082104, 1, 1
_NOTICE, _ANSWER = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
_MESSAGE_BYTES = 64  # of a struct mmsghdr
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _REMOVE_AND_MAKE, _MAKE_DEVICE, _REFER, _TRUNCATE = 0x2, 0x1FF0, 0x840, 0x2000, 0x4000
_CAPABILITIES_V3, _OVER_FILES_AND_USERS = 0x20080522, 0xFF


class Guard:
    """A filter on the thread that makes it, and on all that this thread then starts. It answers from another thread."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.retired = rules, False
        self._writable, self._devices = _prefixes(rules["writable"]), _prefixes(_DEVICES)
        self._owner = os.getpid()
        self._noted: set[bytes] = set()
        self._held: list[int] = []  # the calls that wait for a slow disk
        self._others_memory = set(os.listdir(_SHARED_MEMORY)) if os.path.isdir(_SHARED_MEMORY) else set()
        self._listener = -1
        self._syncs: Any = None
        self._woken, self._wake = os.pipe()
        self._serving, ready = _thread.allocate_lock(), _thread.allocate_lock()
        self._serving.acquire()
        ready.acquire()
        _thread.start_new_thread(self._serve, (ready,))  # first, or it would be under the filter too
        try:
            self._listener = _install(rules)
        finally:
            ready.release()
        self._notes = os.open(rules["notes"], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
        self._held_note = os.open(rules.get("slow_disk", {}).get("held", os.devnull), os.O_WRONLY | os.O_CREAT, 0o644)
        if "syncs" in rules:
            script = runpy.run_path(os.path.join(os.path.dirname(__file__), "syncs_main.py"))
            self._syncs = script["SyncLog"](**rules["syncs"])

    def fork(self) -> int:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # the guard's thread holds no lock that a child needs
            pid = os.fork()
        if pid == 0:
            for descriptor in (self._listener, self._notes, self._held_note, self._woken, self._wake):
                os.close(descriptor)
            if self._syncs:
                self._syncs.close()
        return pid

    def retire(self) -> None:
        """Stop answering, so that a process can get a guard of its own. Until it does, its filtered calls fail."""
        os.write(self._wake, b".")
        self._serving.acquire()
        self.retired = True

    def _serve(self, installed: Any) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        installed.acquire()
        if self._listener < 0:
            return
        with contextlib.suppress(OSError):  # since Linux 6.6, the two sides can take turns on one core
            fcntl.ioctl(self._listener, _SET_FLAGS, _SYNC_WAKE_UP)
        poll = select.poll()
        for descriptor in (self._listener, self._woken):
            poll.register(descriptor, select.POLLIN)
        try:
            caller_is_gone = contextlib.suppress(FileNotFoundError, InterruptedError)
            while self._woken not in (ready := dict(poll.poll(_LOOK_EVERY_MS if self._held else None))):
                while self._held and not os.path.exists(self.rules["slow_disk"]["switch"]):
                    with caller_is_gone:
                        self._answer(self._held.pop(0), 0)
                if not ready:
                    continue
                with caller_is_gone:
                    notice = bytearray(_NOTICE.size)
                    fcntl.ioctl(self._listener, _RECEIVE, notice)
                    number, thread, _, call, _, _, *arguments = _NOTICE.unpack(notice)
                    error = 0 if thread == self._owner else self._decide(thread, call, arguments)
                    if error == _HOLD:
                        self._held.append(number)
                        os.write(self._held_note, b".")
                    else:
                        self._answer(number, error)
        finally:
            os.close(self._listener)
            self._serving.release()

    def _answer(self, number: int, error: int) -> None:
        fcntl.ioctl(self._listener, _SEND, _ANSWER.pack(number, 0, -max(error, 0), 0 if error else _CONTINUE))

    def _decide(self, thread: int, number: int, arguments: list[int]) -> int:
        """Return the error for a call, or 0 to let it go on. What cannot be examined is refused."""
        call = self.rules["calls"][str(number)]
        if call in SYNC_CALLS:
            self._syncs.note_sync(thread, call, arguments)
            return 0
        try:
            memory = os.open(f"/proc/{thread}/mem", os.O_RDONLY)
        except PermissionError:
            return self._refuse("unread", call)
        except OSError as error:
            return error.errno or errno.EACCES
        try:
            if call in FILE_CALLS:
                return self._file_call(thread, memory, call, arguments)
            for address in _addresses(memory, call, arguments):
                if refusal := self._socket_call(thread, call, arguments[0], address):
                    return refusal
            return 0
        except OSError as error:
            return error.errno or errno.EACCES
        except (ValueError, OverflowError, struct.error):
            return errno.EINVAL
        finally:
            os.close(memory)

    def _file_call(self, thread: int, memory: int, call: str, arguments: list[int]) -> int:
        for folder_at, name_at, follow, needs in FILE_CALLS[call]:
            folder = _AT_FDCWD if folder_at is None else ctypes.c_int(arguments[folder_at]).value
            pointer = 0 if name_at is None else arguments[name_at]
            name = os.fsdecode(os.pread(memory, 4096, pointer).partition(b"\0")[0]) if pointer else ""
            if call in _NO_FOLLOW_IN and arguments[_NO_FOLLOW_IN[call]] & _AT_SYMLINK_NOFOLLOW:
                follow = False
            path = _locate(thread, folder, name, follow, needs)
            if not self._may_write(path):
                if call.startswith("mkdir") and path.startswith(tuple(self.rules["unused"])):
                    return _SEEM_TO_SUCCEED
                # Python tries to keep bytecode beside all that it imports, and does as well without.
                return errno.EACCES if "/__pycache__" in path else self._refuse("write", path)
            if self._syncs:
                self._syncs.note_change(path, arguments[FLAGS_IN[call]] if call in FLAGS_IN else 0)
        return _HOLD if self._is_slow(path) else 0

    def _is_slow(self, path: str) -> bool:
        slow = self.rules.get("slow_disk")
        return bool(slow and path.startswith(slow["folder"] + "/") and os.path.exists(slow["switch"]))

    def _may_write(self, path: str) -> bool:
        if f"{path}/".startswith(self._writable + self._devices):
            return True
        if path.startswith(_SHARED_MEMORY + "/"):  # where semaphores are kept
            return path.split("/")[3] not in self._others_memory
        if "/__pycache__" in path:
            return path.startswith(_prefixes(self.rules["bytecode"]))
        is_no_file = not path.startswith("/") or path.startswith("/memfd:")
        return is_no_file or (path.startswith("/proc/") and path.split("/")[2].isdigit())

    def _socket_call(self, thread: int, call: str, descriptor: int, address: bytes) -> int:
        family = struct.unpack_from("H", address)[0]
        if family == socket.AF_UNIX and address[2:3] != b"\0" and address[2:]:
            name = os.fsdecode(address[2:].partition(b"\0")[0])
            if call == "bind":
                path = _locate(thread, _AT_FDCWD, name, False, EITHER)
                return 0 if self._may_write(path) else self._refuse("write", path)
            path = _locate(thread, _AT_FDCWD, name, True, OLD)
            return 0 if f"{path}/".startswith(self._writable) else self._refuse("socket", path)
        if call == "bind" or family == socket.AF_NETLINK or (family == socket.AF_UNSPEC and call == "connect"):
            return 0
        if family == socket.AF_UNIX:
            name = os.fsdecode(address[2:].replace(b"\0", b"@"))
            sockets = {row[6] for row in _proc_net_rows("unix") if " ".join(row[7:]) == name}
            return self._allow_if_ours(sockets, "abstract", name)
        host, port = _host_and_port(family, address)
        if [host, port] in self.rules["addresses"]:
            return 0
        shown = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        if not (host.startswith("127.") or host == "::1"):
            return self._refuse("address", shown)
        is_tcp = os.getxattr(f"/proc/{thread}/fd/{descriptor}", "system.sockprotoname").startswith(b"TCP")
        rows = [row for name in (("tcp", "tcp6") if is_tcp else ("udp", "udp6")) for row in _proc_net_rows(name)]
        listening = {row[9] for row in rows if row[1].endswith(f":{port:04X}") and (row[3] == "0A" or not is_tcp)}
        return self._allow_if_ours(listening, "address", shown)

    def _allow_if_ours(self, sockets: set[str], kind: str, name: str) -> int:
        """Return 0 if the listeners belong to the lab's own process or to one under this guard, and else an error."""
        if not sockets:
            return errno.ECONNREFUSED
        if sockets <= _sockets_of([self.rules["lab"]]) or sockets <= _sockets_of(_descendants(self._owner)):
            return 0
        return self._refuse(kind, name)

    def _refuse(self, kind: str, what: str) -> int:
        line = json.dumps([kind, what]).encode() + b"\n"
        if line not in self._noted and len(self._noted) < _MOST_NOTES:
            self._noted.add(line)
            with contextlib.suppress(OSError):
                os.write(self._notes, line)
        return errno.EACCES


def _prefixes(folders: "list[str] | tuple[str, ...]") -> tuple[str, ...]:
    return tuple(folder.rstrip("/") + "/" for folder in folders)


def _locate(thread: int, folder: int, name: str, follow: bool, needs: str) -> str:
    """Return the real path that a thread means by a name. Raise what the call would, if that is not as it needs."""
    if not name.startswith("/"):
        follow = follow or not name
        base = f"/proc/{thread}/cwd" if folder == _AT_FDCWD else f"/proc/{thread}/fd/{folder}"
        name = f"{base}/{name}" if name else base
    elif own := next(filter(name.startswith, _OWN_NAMES), None):
        name = f"/proc/{thread}/{_OWN_NAMES[own]}{name.removeprefix(own)}"
    if needs != NEW:
        try:
            return _real_path(name, 0 if follow else os.O_NOFOLLOW)
        except FileNotFoundError:
            if needs == OLD:
                raise
        if follow and os.path.islink(name):
            return os.path.realpath(name)
    elif os.access(name, os.F_OK, follow_symlinks=False):
        raise FileExistsError(errno.EEXIST, name)
    parent, last = os.path.split(name.rstrip("/"))
    return os.path.join(_real_path(parent, 0), last)


def _real_path(name: str, flags: int) -> str:
    descriptor = os.open(name, os.O_PATH | flags)
    try:
        return os.readlink(f"/proc/self/fd/{descriptor}")
    finally:
        os.close(descriptor)


def _addresses(memory: int, call: str, arguments: list[int]) -> list[bytes]:
    """Return each struct sockaddr that the call names."""
    if call in ("sendmsg", "sendmmsg"):
        count = 1 if call == "sendmsg" else min(arguments[2] & 0xFFFFFFFF, 1024)
        places = [struct.unpack("PI", os.pread(memory, 12, arguments[1] + n * _MESSAGE_BYTES)) for n in range(count)]
    else:
        places = [tuple(arguments[4:6] if call == "sendto" else arguments[1:3])]
    return [os.pread(memory, min(size & 0xFFFFFFFF, 128), pointer) for pointer, size in places if pointer and size]


def _host_and_port(family: int, address: bytes) -> tuple[str, int]:
    if family == socket.AF_INET6:
        host = socket.inet_ntop(socket.AF_INET6, address[8:24])
    else:
        host = socket.inet_ntop(socket.AF_INET, address[4:8])
    return plain_host(host), int.from_bytes(address[2:4], "big")


def plain_host(host: str) -> str:
    """Return the one spelling of an address. Linux takes one of all zeros for the loopback's."""
    host = host.removeprefix("::ffff:") if "." in host else host
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)


def _proc_net_rows(name: str) -> list[list[str]]:
    with contextlib.suppress(FileNotFoundError), open(f"/proc/net/{name}", "rb") as file:
        return [os.fsdecode(line).split() for line in file][1:]
    return []


def _sockets_of(pids: list[int]) -> set[str]:
    """Return the inodes of these processes' sockets."""
    found = set()
    for pid in pids:
        with contextlib.suppress(OSError):
            for name in os.listdir(f"/proc/{pid}/fd"):
                with contextlib.suppress(OSError):
                    found.add(os.readlink(f"/proc/{pid}/fd/{name}").removeprefix("socket:[").removesuffix("]"))
    return found


def children_by_parent() -> dict[int, list[int]]:
    found: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:
            found.setdefault(int(file.read().rpartition(b")")[2].split()[1]), []).append(int(name))
    return found


def _descendants(pid: int) -> list[int]:
    children, family = children_by_parent(), [pid]
    for parent in family:
        family += children.pop(parent, ())
    return family[1:]


def _system_call(what: str, number: int, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in (number, *arguments)]
    if (result := _LIBC.syscall(*words)) < 0:
        raise OSError(ctypes.get_errno(), f"{what}: {os.strerror(ctypes.get_errno())}")
    return int(result)


def _install(rules: Rules) -> int:
    """Install the seccomp filter, and return the descriptor at which the filtered calls arrive."""
    code = bytes.fromhex(rules["filter"])
    held = ctypes.create_string_buffer(code)
    program = struct.pack("HP", len(code) // 8, ctypes.addressof(held))
    _LIBC.prctl(_PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    return _system_call("seccomp", rules["seccomp"], _SET_MODE_FILTER, _NEW_LISTENER | _WAIT_KILLABLE, program)


def landlock_version() -> int:
    return _system_call("Landlock", _CREATE_RULESET, None, 0, 1)


def lock_in(rules: Rules) -> None:
    """Have the kernel itself hold this process to its folders, and take from root its power over the machine."""
    to_files = _WRITE_FILE | (_TRUNCATE if landlock_version() >= 3 else 0)
    handled = to_files | _REMOVE_AND_MAKE | _REFER
    ruleset = _system_call("Landlock", _CREATE_RULESET, struct.pack("Q", handled), 8, 0)
    # What is yet to be made cannot be named to Landlock. The guard keeps it from the rest of that folder.
    places = [path if os.path.exists(path) else os.path.dirname(path) for path in rules["writable"]]
    for path in filter(os.path.exists, [*places, *rules["bytecode"], *_DEVICES, _SHARED_MEMORY]):
        place = os.open(path, os.O_PATH)
        rights = handled & ~_MAKE_DEVICE if os.path.isdir(path) else to_files
        _system_call(f"Landlock, for {path}", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, place), 0)
        os.close(place)
    _system_call("Landlock", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
    header, sets = struct.pack("Ii", _CAPABILITIES_V3, 0), (ctypes.c_uint32 * 6)()
    _LIBC.capget(header, sets)
    sets[:] = [*(each & _OVER_FILES_AND_USERS for each in sets[:3]), 0, 0, 0]
    if _LIBC.capset(header, sets):
        raise OSError(ctypes.get_errno(), f"capset: {os.strerror(ctypes.get_errno())}")


def _run(rules: Rules, argv: list[str]) -> int:
    # Where Yama is on, as in Ubuntu, a guard may read the memory only of its descendants. So it adopts the orphans.
    _LIBC.prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    guard = Guard(rules)
    if (child := guard.fork()) == 0:
        _LIBC.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
        if "/" not in rules["writable"]:  # as it is in a container, whose engine may not allow Landlock
            lock_in(rules)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # which Python ignores
            signal.signal(number, signal.SIG_DFL)
        os.execvp(argv[0], argv)
    signal.signal(signal.SIGTERM, lambda number, _: os.kill(child, number))
    while (ended := os.wait())[0] != child:
        pass
    code = os.waitstatus_to_exitcode(ended[1])
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    try:
        sys.exit(_run(json.loads(sys.argv[1]), sys.argv[2:]))
    except OSError as failure:
        sys.exit(f"{sys.argv[2]}: {failure.strerror}")
