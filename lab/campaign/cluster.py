"""Plays a roster on a dask.distributed cluster, whose workers install their own targets and send runs back.

A task hands its schedule to processes that are tied to the worker by pipes, so a worker that is killed leaves nothing.
"""

import contextlib
import io
import shutil
import threading
import time
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from lab.campaign.engine import Engine, Player
from lab.campaign.ledger import Header
from lab.campaign.roster import Item
from lab.errors import Blocked, InputError
from lab.history.store import Store, fresh_id
from lab.history.text import write_json
from lab.hosts.confining.containment import Containment
from lab.hosts.scratch import scratch_folder, sweep_abandoned
from lab.plugins import Plugins, in_force, using
from lab.runner.batch import NoProgress, Options, Runner
from lab.runner.judging import judge_run, rules_digest

_CONNECT_S = 20
_NO_WORKERS_S = 60
_IDLE_S = 300  # after which a worker lets go of its fork server, in case the coordinator is gone


@dataclass
class _Bench:
    """One thread's runner, on a worker."""

    stack: contextlib.ExitStack
    runner: Runner
    timer: threading.Timer | None = None


_idle: dict[str, list[_Bench]] = {}  # by campaign
_lock = threading.Lock()


def play_item(campaign: str, item: bytes, header: bytes, plugins: bytes, rules: str, containment: bytes) -> bytes | str:
    """Play an item on a worker. Return the run's folder as an archive, or why there is none."""
    with using(msgspec.json.decode(plugins, type=Plugins)):
        try:
            if rules != rules_digest():
                return "a worker of the cluster has another version of faultlab, or of a plug-in"
        except InputError as error:
            return f"on a worker of the cluster, {error}"
        return _play_item(campaign, item, header, msgspec.json.decode(containment, type=Containment | None))


def _play_item(campaign: str, item: bytes, header: bytes, containment: Containment | None) -> bytes | str:
    with _lock:
        bench = _idle[campaign].pop() if _idle.get(campaign) else None
    if bench and bench.timer:
        bench.timer.cancel()
    try:
        bench = bench or _new_bench(msgspec.json.decode(header, type=Header), containment)
        [result] = bench.runner.play([msgspec.json.decode(item, type=Item).wanted()], trial=True)
    except (Blocked, InputError) as error:
        said: bytes | str = str(error)
    else:
        said = _packed(Path(result.dir))
        shutil.rmtree(result.dir)
    if bench:
        bench.timer = threading.Timer(_IDLE_S, release, [campaign])
        bench.timer.daemon = True
        bench.timer.start()
        with _lock:
            _idle.setdefault(campaign, []).append(bench)
    return said


def _packed(folder: Path) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for path in folder.rglob("*"):
            if not path.is_symlink() and (path.is_file() or path.is_dir()):
                archive.write(path, path.relative_to(folder))
    return packed.getvalue()


def _new_bench(header: Header, containment: Containment | None) -> _Bench:
    sweep_abandoned()
    stack = contextlib.ExitStack()
    store = Store(stack.enter_context(scratch_folder()))
    options = Options(
        store=store, baseline=header.baseline, stock=header.stock, known=header.known, containment=containment
    )
    return _Bench(stack, stack.enter_context(contextlib.closing(Runner(options, NoProgress()))))


def release(campaign: str) -> None:
    with _lock:
        benches = _idle.pop(campaign, [])
    for bench in benches:
        if bench.timer:
            bench.timer.cancel()
        bench.stack.close()


@contextlib.contextmanager
def on_cluster(address: str, campaign: str, containment: Containment | None) -> Iterator[Player]:
    """Yield a player that uses a Dask cluster. It only connects out: nothing here listens."""
    try:
        import distributed
    except ImportError:
        raise Blocked("--scheduler needs Dask: pip install 'faultlab[cluster]'") from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_CONNECT_S)
    except ValueError as error:
        raise InputError(f"--scheduler {address}: {error}") from None
    except OSError as error:
        raise Blocked(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            yield lambda engine, items: _play(dask, client, engine, items, containment)
        finally:
            with contextlib.suppress(Exception):
                client.run(release, campaign, on_error="ignore")


def _play(dask: Any, client: Any, engine: Engine, items: Iterable[Item], containment: Containment | None) -> None:
    waiting, encode = iter(items), msgspec.json.encode
    shared = encode(engine.ledger.header), encode(in_force()), rules_digest(), encode(containment)
    under_way: dict[Any, Item] = {}
    staffed_at = time.monotonic()
    while True:
        if threads := sum(client.nthreads().values()):
            staffed_at = time.monotonic()
        elif time.monotonic() - staffed_at > _NO_WORKERS_S:
            raise Blocked(f"the cluster has had no worker for {_NO_WORKERS_S} s")
        while len(under_way) < max(1, threads) and (item := next(waiting, None)):
            under_way[client.submit(play_item, engine.ledger.id, encode(item), *shared, pure=False)] = item
        if not under_way:
            return
        with contextlib.suppress(TimeoutError):
            for future in dask.wait(list(under_way), timeout=2, return_when="FIRST_COMPLETED").done:
                _take(engine, under_way.pop(future), future)


def _take(engine: Engine, item: Item, future: Any) -> None:
    try:
        said = future.result(timeout=_NO_WORKERS_S)
    except Exception as error:
        said = f"the cluster could not play it: {error!r}"
    if isinstance(said, str):
        engine.troubles[item.id] = said
        return
    folder = engine.ledger.store.run(fresh_id())
    engine.started(item, folder.id)
    with zipfile.ZipFile(io.BytesIO(said)) as archive:  # a zip gives no links, and no names outside the folder
        archive.extractall(folder.path, set(archive.namelist()) - {folder.result.name})
    write_json(folder.result, result := judge_run(folder))
    engine.finished(item, result)
