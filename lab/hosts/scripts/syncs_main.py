"""The log of what an agent has synced to its storage. A guard loads this, so it has only the standard library.

The guard shows it each sync before the kernel gets that. `power.py` reads the log, whose lines are JSON:

    ["block", DIGEST, BASE64]      a piece of some file, written once
    ["file", ID, [DIGEST, ...]]    a file's contents were synced
    ["folder", ID, {NAME: ENTRY}]  a folder's names were synced
    ["opening", PATH]              a file is being opened with O_SYNC or O_DSYNC, and may not exist yet
    ["through", ID, PATH]          it is this one, and each write to it is synced
    ["error", TEXT]                a sync could not be noted
"""

import base64
import contextlib
import ctypes
import hashlib
import json
import os
import stat
import struct
from collections.abc import Iterator

Entry = tuple[str, int, str]  # a file's id, its mode, and where it leads if it is a link

_BLOCK_BYTES = 2**15
_LIBC = ctypes.CDLL(None, use_errno=True)
_AT_FDCWD, _AT_HANDLE_FID, _AT_SYMLINK_FOLLOW, _HANDLE_BYTES = -100, 0x200, 0x400, 128


class SyncLog:
    """Appends to a run's log. Each server's guard has one, and so has the lab."""

    def __init__(self, storage: str, log: str) -> None:
        self._storage = storage
        self._log = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
        self._blocks: set[str] = set()
        self._opening: set[str] = set()
        self._through: set[str] = set()

    def close(self) -> None:
        os.close(self._log)

    def note_sync(self, thread: int, call: str, arguments: list[int]) -> None:
        """Note one of the guard's SYNC_CALLS."""
        with self._noting_errors():
            if call in ("sync", "syncfs"):
                self.sync_all()
            elif call == "msync":
                for path in filter(self._is_stored, _mapped_files(thread, *arguments[:2])):
                    self.sync(path)
            elif self._is_stored(path := os.readlink(opened := f"/proc/{thread}/fd/{arguments[0] & 0xFFFFFFFF}")):
                if call == "pwritev2":
                    self._write_through(file_id(opened, follow=True), path)
                else:
                    self.sync(opened)

    def note_change(self, path: str, open_flags: int) -> None:
        """Note that a call is about to open, move or remove a path."""
        with self._noting_errors():
            for made in [each for each in self._opening if os.path.isfile(each)]:
                self._opening.remove(made)
                self._write_through(file_id(made), made)
            if self._is_stored(path) and open_flags & os.O_DSYNC:  # O_SYNC has that bit too
                self._opening.add(path)
                self._append("opening", path)
            if self._is_stored(path) and self._through and file_id(path) in self._through:
                self.sync(path)  # its name may be about to go

    def sync(self, path: str) -> None:
        mode, identity = os.stat(path).st_mode, file_id(path, follow=True)
        if stat.S_ISDIR(mode):
            self._append("folder", identity, entries(path))
        elif stat.S_ISREG(mode):
            with open(path, "rb") as file:
                self._append("file", identity, list(map(self._keep, iter(lambda: file.read(_BLOCK_BYTES), b""))))

    def sync_all(self) -> None:
        for folder, _, names in os.walk(self._storage):
            for path in (folder, *(os.path.join(folder, name) for name in names)):
                with contextlib.suppress(FileNotFoundError):
                    if not os.path.islink(path):
                        self.sync(path)

    def _is_stored(self, path: str) -> bool:
        return f"{path}/".startswith(f"{self._storage}/")

    def _write_through(self, identity: str, path: str) -> None:
        self._through.add(identity)
        self._append("through", identity, path)

    def _keep(self, block: bytes) -> str:
        digest = hashlib.sha256(block).hexdigest()[:32]
        if digest not in self._blocks:
            self._append("block", digest, base64.b64encode(block).decode())
            self._blocks.add(digest)
        return digest

    def _append(self, *fields: object) -> None:
        os.write(self._log, json.dumps(fields).encode() + b"\n")  # one write, so that no other guard's comes between

    @contextlib.contextmanager
    def _noting_errors(self) -> Iterator[None]:
        """Keep an error from the agent, whose call must go on, and leave it for the lab."""
        try:
            yield
        except (FileNotFoundError, ProcessLookupError):
            pass  # the caller has gone, or there is no such file
        except OSError as error:
            with contextlib.suppress(OSError):
                self._append("error", str(error))


def file_id(path: str, *, follow: bool = False) -> str:
    """Return a file's handle. Like its inode number that stays through a rename, but no later file gets the same."""
    for flags in (0, _AT_HANDLE_FID):  # an overlay gives only the second kind
        handle = ctypes.create_string_buffer(struct.pack("Ii", _HANDLE_BYTES, 0), 8 + _HANDLE_BYTES)
        mount, flags = ctypes.c_int(), flags | (_AT_SYMLINK_FOLLOW if follow else 0)
        if _LIBC.name_to_handle_at(_AT_FDCWD, os.fsencode(path), handle, ctypes.byref(mount), flags) == 0:
            return handle.raw[8 : 8 + struct.unpack_from("I", handle)[0]].hex()
        if not os.path.lexists(path):
            raise FileNotFoundError(path)
    raise OSError(f"the file system gives no handle for {path}")


def entries(folder: str) -> dict[str, Entry]:
    """Return the files, folders and links in a folder, by name."""
    found = {}
    for name in os.listdir(folder):
        path = os.path.join(folder, name)
        with contextlib.suppress(FileNotFoundError):
            mode = os.lstat(path).st_mode
            if stat.S_ISREG(mode) or stat.S_ISDIR(mode) or stat.S_ISLNK(mode):
                found[name] = (file_id(path), mode, os.readlink(path) if stat.S_ISLNK(mode) else "")
    return found


def _mapped_files(thread: int, start: int, size: int) -> Iterator[str]:
    with open(f"/proc/{thread}/maps", "rb") as maps:
        for line in maps:
            span, _, _, _, _, *path = os.fsdecode(line).rstrip("\n").split(maxsplit=5)
            first, last = (int(each, 16) for each in span.split("-"))
            if first < start + size and start < last:
                yield from path
