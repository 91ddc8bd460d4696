"""Steps that fail a write, or damage a stored file."""

from lab.conductor.turn import Turn
from lab.errors import Blocked
from lab.history.records import FaultInjected
from lab.hosts.files import write_beneath
from lab.schedule import steps
from lab.targets.optional import Storage
from lab.targets.stored import find_file


async def disk(turn: Turn, step: steps.Disk) -> None:
    if step.damage == "fail":
        _fail_write(turn, step)
    else:
        _damage(turn, step)


def _fail_write(turn: Turn, step: steps.Disk) -> None:
    """The write fails when its point is released."""
    parked = [each for each in turn.bench.probe.parked if step.conversation in (None, each.conversation)]
    if not parked:
        raise Blocked(f"`{step.source}` did not land: no write is parked; put it in a 'when' at a store point")
    write = parked[-1]
    write.error = step.error or "ENOSPC"
    turn.bench.clock.record(FaultInjected("disk", write.kind, write.error, write.conversation))


def _damage(turn: Turn, step: steps.Disk) -> None:
    bench, conversation, which = turn.bench, turn.conversation, step.file or "last-event"
    found = find_file(bench.setup.adapter_as(Storage), bench.setup.folder_of(conversation.id), which)
    if found is None:
        raise Blocked(f"`{step.source}` did not land: {conversation.name!r} has no {which} file")
    path, subject = found
    bench.read_storage(conversation)
    data = path.read_bytes()
    half = data[: len(data) // 2]
    if step.damage == "remove":
        path.unlink()
    else:
        damaged = {"empty": b"", "truncate": half, "garble": half.ljust(len(data), b"\xff")}[step.damage]
        write_beneath(bench.setup.folder.storage, path, damaged)
    bench.clock.record(FaultInjected("damage", subject, f"{step.damage} {which}", conversation.name))
