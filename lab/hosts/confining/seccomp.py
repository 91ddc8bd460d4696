"""The seccomp filter of a contained process, compiled by libseccomp."""

import ctypes
import errno
import os
import socket
from functools import cache
from typing import Any

from lab.hosts.scripts.guard_main import FILE_CALLS, FLAGS_IN, SOCKET_CALLS, SYNC_CALLS

_ALLOW, _ASK_THE_GUARD, _FAIL_WITH = 0x7FFF0000, 0x7FC00000, 0x50000
_NOT_EQUAL, _EQUAL, _GREATER, _MASKED_EQUAL = 1, 4, 6, 7
_PR_SET_DUMPABLE = 4
_MS_SYNC = 4
# Calls that sync only with one of some flags: which argument holds those, and the flags.
_SYNC_WITH = {"msync": (2, (_MS_SYNC,)), "pwritev2": (5, (os.RWF_DSYNC, os.RWF_SYNC))}
_FAMILIES = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK)
# Programs do without these, as on an older kernel. They have one number on all machines, and libseccomp may not know
# their names.
_ABSENT = {
    "io_uring_setup": 425,
    "openat2": 437,
    "fchmodat2": 452,
    "setxattrat": 463,
    "removexattrat": 466,
    "file_setattr": 469,
}


class _Comparison(ctypes.Structure):
    _fields_ = (("argument", ctypes.c_uint), ("how", ctypes.c_int), ("a", ctypes.c_uint64), ("b", ctypes.c_uint64))


@cache
def compiled_filter(*, with_writes: bool = False, with_syncs: bool = False) -> dict[str, Any]:
    """Return the part of a guard's rules that is the same for all. Raise OSError if there is no libseccomp."""
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(_ALLOW))

    def check(result: int) -> None:
        if result:
            raise OSError(f"libseccomp: {os.strerror(-result)}")

    def number(name: str) -> int:
        return int(library.seccomp_syscall_resolve_name(name.encode()))

    def add(action: int, call: int, *comparisons: tuple[int, int, int, int]) -> None:
        array = (_Comparison * len(comparisons))(*(_Comparison(*each) for each in comparisons))
        check(library.seccomp_rule_add_array(context, action, call, len(comparisons), array))

    names = [name for name in (*FILE_CALLS, *SOCKET_CALLS) if with_writes or not name.startswith("pwrite")]
    names += SYNC_CALLS if with_syncs else ()
    calls = {number(name): name for name in names if number(name) >= 0}
    for call, name in calls.items():
        if name in FLAGS_IN:
            for flag in (os.O_WRONLY, os.O_RDWR, os.O_CREAT, os.O_TRUNC):
                add(_ASK_THE_GUARD, call, (FLAGS_IN[name], _MASKED_EQUAL, flag, flag))
        elif name in _SYNC_WITH:
            argument, flags = _SYNC_WITH[name]
            for flag in flags:
                add(_ASK_THE_GUARD, call, (argument, _MASKED_EQUAL, flag, flag))
        elif name == "sendto":
            add(_ASK_THE_GUARD, call, (4, _NOT_EQUAL, 0, 0))
        else:
            add(_ASK_THE_GUARD, call)
    for call in _ABSENT.values():
        add(_FAIL_WITH | errno.ENOSYS, call)
    for family in set(range(max(_FAMILIES))) - set(_FAMILIES):
        add(_FAIL_WITH | errno.EAFNOSUPPORT, number("socket"), (0, _EQUAL, family, 0))
    add(_FAIL_WITH | errno.EAFNOSUPPORT, number("socket"), (0, _GREATER, max(_FAMILIES), 0))
    # A process that hid its memory could not be asked where it connects to. It is told that it has.
    add(_FAIL_WITH | 0, number("prctl"), (0, _EQUAL, _PR_SET_DUMPABLE, 0), (1, _EQUAL, 0, 0))
    with open(os.memfd_create("filter"), "rb") as file:
        check(library.seccomp_export_bpf(context, file.fileno()))
        library.seccomp_release(context)
        file.seek(0)
        return {"filter": file.read().hex(), "calls": calls, "seccomp": number("seccomp")}
