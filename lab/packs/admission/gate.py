"""The gate's folder: its bundles, and the owner's signed word on which is active.

A signature does not age, so whoever can write the folder could put an old activation back. Two things outside it
prevent that: each machine remembers the latest that it has seen, and the user can name the digest to expect.
"""

import contextlib
import hashlib
import os
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
import platformdirs
from filelock import FileLock
from msgspec import Struct
from securesystemslib.signer import CryptoSigner, Key

from lab.errors import Blocked, InputError, unknown
from lab.history.text import write_json
from lab.packs.admission.bundle import Bundle, read_bundle
from lab.packs.admission.definition import FORMAT
from lab.packs.admission.keys import Untrusted, opened, signed

_KIND = "application/vnd.faultlab.activation+json"
_SHORTEST_DIGEST = 8


class Activation(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    bundle: str
    at: datetime
    controls: tuple[str, ...]  # those that were caught


class Gate:
    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.realpath(path))
        self._active = self.path / "active.json"

    def file_of(self, digest: str) -> Path:
        return self.path / "bundles" / f"{digest}.zip"

    def add(self, bundle: Bundle) -> Path:
        file = self.file_of(bundle.digest)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            (partial := file.with_suffix(f".{os.getpid()}.partial")).write_bytes(bundle.content)
            return partial.rename(file)
        except OSError as error:
            raise InputError(f"cannot write to the gate {self.path}: {error.strerror}") from None

    def find(self, word: str) -> Bundle:
        """Find a bundle by its file, its digest or the start of that."""
        digests = [each.stem for each in self.path.glob("bundles/*.zip")]
        if len(found := [each for each in digests if word and each.startswith(word.removeprefix("sha256:"))]) == 1:
            return self._intact(found[0])
        if os.path.isfile(word):
            file = Path(word)
            return _as_named(read_bundle(file), file.stem if re.fullmatch("[0-9a-f]{64}", file.stem) else None)
        raise InputError(f"in {self.path}: {unknown('bundle', word, [each[:12] for each in digests])}")

    def _intact(self, digest: str) -> Bundle:
        return _as_named(read_bundle(self.file_of(digest)), digest)

    def activation(self, owner: Key) -> Activation | None:
        if not os.path.lexists(self._active):
            return None
        try:
            return msgspec.json.decode(opened(self._active, _KIND, owner), type=Activation)
        except msgspec.DecodeError as error:
            raise InputError(f"{self._active} cannot be read ({error}); upgrade faultlab") from None

    def active(self, owner: Key, expected: str | None = None) -> Bundle:
        wanted = None if expected is None else expected.strip().lower().removeprefix("sha256:")
        if wanted is not None and not re.fullmatch(f"[0-9a-f]{{{_SHORTEST_DIGEST},64}}", wanted):
            raise InputError(f"--bundle takes a bundle's digest, or {_SHORTEST_DIGEST} digits or more of it")
        if not (activation := self.activation(owner)):
            raise Blocked(f"no bundle is active in {self.path}; see `faultlab bundle activate`, or give --gate")
        if wanted and not activation.bundle.startswith(wanted):
            raise Untrusted(
                f"the gate offers the bundle {activation.bundle[:12]}, and {wanted[:12]} is expected: an older one "
                "may have been put back"
            )
        bundle, latest = self._intact(activation.bundle), self._latest(owner, activation)
        if latest.at > activation.at:
            raise Untrusted(
                f"the gate offers an older activation, of {activation.bundle[:12]}, than this machine has seen: "
                f"{latest.bundle[:12]} was activated at {latest.at:%Y-%m-%d %H:%M:%S} UTC. To go back, the owner "
                "activates the older bundle again"
            )
        return bundle

    def activate(self, bundle: Bundle, owner: CryptoSigner, controls: Sequence[str]) -> None:
        """Sign a bundle as the active one, dated after the one before, whatever this machine's clock says."""
        activation = Activation(bundle=bundle.digest, at=datetime.now(UTC), controls=tuple(controls))
        before = self._latest(owner.public_key, self.activation(owner.public_key) or activation)
        activation = msgspec.structs.replace(activation, at=max(activation.at, before.at + timedelta(microseconds=1)))
        self.add(bundle)
        write_json(self._active, signed(msgspec.json.encode(activation), _KIND, owner))
        self._latest(owner.public_key, activation)

    def _latest(self, owner: Key, seen: Activation) -> Activation:
        name = hashlib.sha256(os.fsencode(self.path) + owner.keyid.encode()).hexdigest()[:32]
        memory = platformdirs.user_state_path("faultlab") / "gates" / f"{name}.json"
        try:
            memory.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(memory.with_suffix(".lock")):
                with contextlib.suppress(FileNotFoundError):
                    if (known := msgspec.json.decode(memory.read_bytes(), type=Activation)).at >= seen.at:
                        return known
                write_json(memory, seen)
        except (OSError, msgspec.DecodeError) as error:
            raise Blocked(f"cannot remember the latest activation in {memory}: {error}") from None
        return seen


def _as_named(bundle: Bundle, digest: str | None) -> Bundle:
    if digest not in (None, bundle.digest):
        raise Untrusted(
            f"the bundle {bundle.origin} was changed after it was built: its digest is {bundle.digest[:12]}"
        )
    return bundle
