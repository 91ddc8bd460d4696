"""Steps that fail a write, hold writes, or damage a stored file."""

from lab.agents.optional.storage import Storage, find_file
from lab.conductor.step_context import StepContext
from lab.conductor.waiting.idleness import until_idle
from lab.errors import Blocked
from lab.history.records import FaultInjected
from lab.hosts.confining.containment import SlowDisk
from lab.hosts.confining.files import write_beneath
from lab.hosts.confining.power import VolatileDisk
from lab.schedule import steps


async def disk(context: StepContext, step: steps.Disk) -> None:
    if step.damage == "fail":
        _fail_write(context, step)
    elif step.damage == "slow":
        await _slow(context)
    else:
        _damage(context, step)


async def _slow(context: StepContext) -> None:
    bench = context.bench
    if not bench.setup.containment:
        raise Blocked("`disk: slow` needs containment, whose guard holds the writes")
    await until_idle(bench, context.server)  # so that what it was writing has landed
    (slow := SlowDisk(bench.scratch)).begin()
    bench.nursery.start_soon(_hold_writes, context, slow)


async def _hold_writes(context: StepContext, slow: SlowDisk) -> None:
    """Keep the disk slow until the agent has gone, or can do nothing but wait for it."""
    bench, server = context.bench, context.server

    async def has_written() -> bool:
        return slow.holds_a_write or not server.up

    def is_parked() -> bool:
        return server.up and bool(bench.points.holding(""))

    await bench.clock.poll(has_written)
    while True:
        await until_idle(bench, server, is_parked)
        if not is_parked():
            break
        await bench.clock.until(lambda: not is_parked())
    slow.end()


def _fail_write(context: StepContext, step: steps.Disk) -> None:
    """Make the parked write fail when its point is released."""
    parked = [each for each in context.bench.probe.parked if step.conversation in (None, each.conversation)]
    if not parked:
        raise Blocked(f"`{step.source}` did not land: no write is parked; put it in a 'when' at a store point")
    write = parked[-1]
    write.error = step.error or "ENOSPC"
    context.bench.clock.record(FaultInjected("disk", write.kind, write.error, write.conversation))


def _damage(context: StepContext, step: steps.Disk) -> None:
    bench, conversation, which = context.bench, context.conversation, step.file or "last-event"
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
    if bench.setup.schedule.has(steps.PowerLoss):
        VolatileDisk(bench.scratch, bench.setup.folder.storage).sync(path if path.exists() else path.parent)
    bench.clock.record(FaultInjected("damage", subject, f"{step.damage} {which}", conversation.name))
