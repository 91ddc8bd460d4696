"""A bundle: one zip file with a whole faultlab, its data, its lock and its definition. Its digest is the file's."""

import hashlib
import io
import os
import shutil
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

import msgspec

from lab.errors import InputError, newer_format
from lab.hosts.layout import FRONT, PACKAGES, ROOT, as_in_the_checkout
from lab.packs.admission.definition import BUNDLE_FORMAT, Definition

DEFINITION, LOCK, DATA = "bundle.json", "requirements.lock", "scenarios"
MOST_BYTES = 256 * 2**20

_MAIN = "from lab.cli.gate.bundled import main\n\nmain()\n"
_LITTER = shutil.ignore_patterns("__pycache__", "*.pyc", ".*", "*~")
_SECRETS = (".key", ".pem")


@dataclass(frozen=True)
class Bundle:
    """A bundle's archive, held in memory so that the bytes that were hashed are the bytes that are used."""

    content: bytes
    origin: str

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @cached_property
    def files(self) -> dict[str, bytes]:
        try:
            with zipfile.ZipFile(io.BytesIO(self.content)) as archive:
                if sum(each.file_size for each in archive.infolist()) > MOST_BYTES:
                    raise InputError(f"{self.origin}: larger than the limit of {MOST_BYTES >> 20} MiB")
                files = {name: archive.read(name) for name in archive.namelist()}
        except (zipfile.BadZipFile, EOFError, RuntimeError, ValueError) as error:
            raise InputError(f"{self.origin} is not a bundle: {error}") from None
        strange = [name for name in files if str(PurePosixPath(name)) != name or {"", ".."} & set(name.split("/"))]
        if strange or not {DEFINITION, LOCK} <= files.keys():
            why = f"it holds {strange[0]!r}" if strange else f"it lacks {DEFINITION} or {LOCK}"
            raise InputError(f"{self.origin} is not a bundle: {why}")
        return files

    @cached_property
    def definition(self) -> Definition:
        try:
            if (found := msgspec.json.decode(self.files[DEFINITION], type=_Versioned).format) > BUNDLE_FORMAT:
                raise InputError(f"{self.origin}: {newer_format(found, BUNDLE_FORMAT)}")
            return msgspec.json.decode(self.files[DEFINITION], type=Definition)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise InputError(f"{self.origin}: its {DEFINITION} is damaged: {error}") from None

    def unpack(self, folder: Path) -> None:
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


class _Versioned(msgspec.Struct):
    format: int


def read_bundle(file: Path) -> Bundle:
    try:
        with file.open("rb") as opened:
            content = opened.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{file}: cannot be read: {error.strerror}") from None
    if len(content) > MOST_BYTES:
        raise InputError(f"{file}: larger than the limit of {MOST_BYTES >> 20} MiB")
    return Bundle(content, str(file))


def copy_data(source: Path, destination: Path) -> None:
    if not (source / "contracts").is_dir() or not (source / "exceptions.yaml").is_file():
        raise InputError(f"{source} has no contracts/ or no exceptions.yaml; `faultlab bundle init DIR` makes a start")
    _copy_unless_secret(source, destination)


def _copy_unless_secret(source: Path, destination: Path) -> None:
    """Copy a folder, refusing keys and links, because a bundle is handed around."""

    def left_out(parent: str, names: list[str]) -> set[str]:
        litter = _LITTER(parent, names)
        for path in (Path(parent, name) for name in sorted(set(names) - litter)):
            if path.is_symlink() or path.suffix in _SECRETS:
                raise InputError(f"{path} is a link or a key, which a bundle does not take; move it away")
        return litter

    try:
        shutil.copytree(source, destination, ignore=left_out, dirs_exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot copy {source} to {destination}: {error}") from None


def stage(data: Path, contracts: Sequence[Path], folder: Path) -> None:
    """Lay out this faultlab's code, with `data` in the place of its own and the user's `contracts` added.

    A checkout and a wheel give the same files.
    """

    def copy_code(source: str | Path, copy: str | Path) -> None:
        Path(copy).write_bytes(as_in_the_checkout(Path(source)))

    for name in PACKAGES:
        shutil.copytree(ROOT / name, folder / name, ignore=_LITTER, copy_function=copy_code)
    copy_code(FRONT, folder / "faultlab.py")
    (folder / "__main__.py").write_text(_MAIN)
    copy_data(data, folder / DATA)
    for own in contracts:
        taken = set(os.listdir(folder / DATA / "contracts")) & set(os.listdir(own))
        if taken := taken - _LITTER(str(own), list(taken)):
            raise InputError(f"{own / min(taken)} has the name of a file among the bundle's contracts; rename it")
        _copy_unless_secret(own, folder / DATA / "contracts")


def pack(folder: Path) -> Bundle:
    """Zip a folder so that the same files give the same bytes: in one order, with no times and no compression."""
    names = [str(Path(parent, name).relative_to(folder)) for parent, _, each in os.walk(folder) for name in each]
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name in sorted(name for name in names if not name.endswith(".pyc")):
            archive.writestr(zipfile.ZipInfo(name), (folder / name).read_bytes())
    return Bundle(content.getvalue(), "the new bundle")
