"""Folders that a server can write, where any name may be a link to something that is not the server's."""

import contextlib
import os
import shutil
import stat
from pathlib import Path

_FOLDER = os.O_RDONLY | os.O_DIRECTORY


def write_beneath(root: Path, path: Path, data: bytes) -> None:
    """Write a file and make the folders on the way, following no link below `root`."""
    *folders, name = path.relative_to(root).parts
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, parent := os.open(root, _FOLDER))
        for each in folders:
            with contextlib.suppress(FileExistsError):
                os.mkdir(each, dir_fd=parent)
            stack.callback(os.close, parent := os.open(each, _FOLDER | os.O_NOFOLLOW, dir_fd=parent))
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW | os.O_NONBLOCK
        with open(os.open(name, flags, 0o644, dir_fd=parent), "wb") as file:
            file.write(data)


def copy_plain_files(source: Path, destination: Path) -> None:
    """Copy a folder, leaving out links, pipes, devices and what cannot be read."""
    for parent, _, names in os.walk(source):
        folder = destination / Path(parent).relative_to(source)
        folder.mkdir(parents=True, exist_ok=True)
        for name in names:
            try:
                descriptor = os.open(Path(parent, name), os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            except OSError:
                continue
            with open(descriptor, "rb") as file:
                if stat.S_ISREG(os.fstat(descriptor).st_mode):
                    with (folder / name).open("wb") as copy:
                        shutil.copyfileobj(file, copy)
