"""A storage that can lose power, and then holds only what its guards saw the agent sync."""

import base64
import contextlib
import json
import os
import shutil
import stat
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from lab.errors import Blocked
from lab.hosts.scripts.guard_main import Rules
from lab.hosts.scripts.syncs_main import Entry, SyncLog, entries, file_id

Listing = Callable[[Path, str], Mapping[str, Entry]]  # what is in a folder, given its path and its id


class VolatileDisk:
    def __init__(self, scratch: Path, storage: Path) -> None:
        self._log, self._storage = scratch / "syncs.jsonl", Path(os.path.realpath(storage))

    def added_to(self, rules: Rules) -> Rules:
        return rules | {"syncs": {"storage": str(self._storage), "log": str(self._log)}}

    def sync(self, path: Path) -> None:
        """Make a change of the lab's own outlast a power loss."""
        with self._writer() as log:
            log.sync(str(path))

    def lose_power(self, *, names: bool) -> list[str]:
        """Undo what was not synced, and return the paths that this changed. Nothing may be using the storage.

        With `names`, each folder also goes back to the names that it had when it was last synced.
        """
        try:
            self._storage.mkdir(exist_ok=True)
            synced = _Synced(self._log)
            present = self._tree(lambda path, _: entries(str(path)))
            wanted = self._tree(lambda _, folder: synced.folders.get(folder, {})) if names else present
            if not (present or wanted):
                raise Blocked("the power loss did not land: the agent has written nothing to its storage")
            for path, (identity, mode, _) in present.items():
                if stat.S_ISREG(mode) and (identity in synced.through or str(path) in synced.opening):
                    synced.files[identity] = [path.read_bytes()]
            changed = self._restore(present, wanted, synced)
            with self._writer() as log:
                log.sync_all()  # what a machine finds when it starts again is on its disk
        except (OSError, ValueError) as error:
            raise Blocked(f"the lab cannot tell what a power loss would leave of the storage: {error}") from None
        return sorted(str(path.relative_to(self._storage)) for path in changed)

    def _writer(self) -> contextlib.closing[SyncLog]:
        return contextlib.closing(SyncLog(str(self._storage), str(self._log)))

    def _tree(self, listing: Listing) -> dict[Path, Entry]:
        """Return all that is in the storage, each folder before what it holds."""

        def walk(folder: Path, ids: tuple[str, ...]) -> Iterator[tuple[Path, Entry]]:
            for name, entry in listing(folder, ids[-1]).items():
                if "/" in name or name in ("", ".", ".."):
                    raise ValueError(f"the log of syncs has the name {name!r}")
                if entry[0] not in ids:  # folders that were synced at different times may each hold the other
                    yield folder / name, entry
                    if stat.S_ISDIR(entry[1]):
                        yield from walk(folder / name, (*ids, entry[0]))

        return dict(walk(self._storage, (file_id(str(self._storage)),)))

    def _restore(self, present: Mapping[Path, Entry], wanted: Mapping[Path, Entry], synced: "_Synced") -> set[Path]:
        changed = set()
        for path, (identity, mode, _) in reversed(list(present.items())):
            is_same_file = path in wanted and wanted[path][0] == identity
            if not is_same_file or (stat.S_ISREG(mode) and path.read_bytes() != synced.contents(identity)):
                changed.add(path)
                (shutil.rmtree if stat.S_ISDIR(mode) else os.unlink)(path)
        for path, (identity, mode, link) in wanted.items():
            if os.path.lexists(path):
                continue
            changed.add(path)
            if stat.S_ISLNK(mode):
                path.symlink_to(link)
            elif stat.S_ISDIR(mode):
                path.mkdir(stat.S_IMODE(mode) | stat.S_IRWXU)
            else:
                path.write_bytes(synced.contents(identity))
                path.chmod(stat.S_IMODE(mode))
        return changed


class _Synced:
    """What the log of syncs comes to, by the ids of files."""

    def __init__(self, log: Path) -> None:
        self.files: dict[str, list[bytes]] = {}
        self.folders: dict[str, Mapping[str, Entry]] = {}
        self.through: set[str] = set()
        self.opening: set[str] = set()  # paths
        blocks = {}
        with log.open("rb") as lines:
            for line in lines:
                match json.loads(line):
                    case ["block", digest, data]:
                        blocks[digest] = base64.b64decode(data)
                    case ["file", identity, digests]:
                        self.files[identity] = [blocks[each] for each in digests]
                    case ["folder", identity, found]:
                        self.folders[identity] = found
                    case ["opening", path]:
                        self.opening.add(path)
                    case ["through", identity, path]:
                        self.opening.discard(path)
                        self.through.add(identity)
                    case ["error", text]:
                        raise OSError(text)

    def contents(self, identity: str) -> bytes:
        return b"".join(self.files.get(identity, ()))
