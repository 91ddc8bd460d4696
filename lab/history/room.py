"""Whether the machine has the space, the inodes and the descriptors that a run needs.

The servers keep their storage in the store. Without room they would show faults that nobody planted.
"""

import errno
import os
import resource
from pathlib import Path
from typing import NamedTuple


class Room(NamedTuple):
    bytes: int
    inodes: int
    descriptors: int


SHORTAGE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE)
TO_BEGIN = Room(32 * 2**20, 128, 64)
TO_GO_ON = Room(2**20, 8, 8)


def shortage(folder: Path, needed: Room) -> str | None:
    """What is lacking, as a sentence."""
    disk = os.statvfs(folder)
    if disk.f_blocks and (free := disk.f_bavail * disk.f_frsize) < needed.bytes:
        return f"the disk that holds {folder} is full ({free >> 20} MiB free)"
    if disk.f_files and disk.f_favail < needed.inodes:  # some file systems have no fixed number of them
        return f"the disk that holds {folder} is out of inodes ({disk.f_favail} free)"
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    try:
        lowest_free = os.open(os.devnull, os.O_RDONLY)
    except OSError as error:
        return f"the lab is out of file descriptors ({error.strerror})"
    os.close(lowest_free)
    if 0 <= limit < lowest_free + needed.descriptors:
        return f"the lab is out of file descriptors (the limit is {limit}; see `ulimit -n`)"
    return None
