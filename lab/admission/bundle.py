"""A bundle: one zip file with a whole faultlab, its data, its lock and its definition. Its digest is the file's."""

import hashlib
import io
import os
import shutil
import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

import msgspec

from lab.admission.definition import FORMAT, Definition
from lab.errors import InputError
from lab.hosts.sandbox import ROOT

DEFINITION, LOCK, DATA = "bundle.json", "requirements.lock", "scenarios"
MOST_BYTES = 256 * 2**20

_CODE = ("lab", "peers", "witnesses")
_MAIN = "from lab.cli.bundled import main\n\nmain()\n"
_LITTER = shutil.ignore_patterns("__pycache__", "*.pyc", ".*", "*~")
_SECRETS = (".key", ".pem")


@dataclass(frozen=True)
class Bundle:
    """The bytes that were hashed are the bytes that are used."""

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
            if (found := msgspec.json.decode(self.files[DEFINITION], type=_Versioned).format) > FORMAT:
                raise InputError(
                    f"{self.origin}: format {found} is newer than this faultlab reads ({FORMAT}); upgrade faultlab"
                )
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
    """A bundle is handed around, so it takes no key, and nothing through a link."""
    if not (source / "contracts").is_dir() or not (source / "exceptions.yaml").is_file():
        raise InputError(f"{source} has no contracts/ or no exceptions.yaml; `faultlab bundle init DIR` makes a start")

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


def stage(data: Path, folder: Path) -> None:
    """This faultlab's code, with `data` in the place of its own."""
    for name in _CODE:
        shutil.copytree(ROOT / name, folder / name, ignore=_LITTER)
    (folder / "__main__.py").write_text(_MAIN)
    copy_data(data, folder / DATA)


def pack(folder: Path) -> Bundle:
    """The same files give the same bytes: in one order, with no times, and with no compressor's habits."""
    names = [str(Path(parent, name).relative_to(folder)) for parent, _, each in os.walk(folder) for name in each]
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name in sorted(name for name in names if not name.endswith(".pyc")):
            archive.writestr(zipfile.ZipInfo(name), (folder / name).read_bytes())
    return Bundle(content.getvalue(), "the new bundle")
