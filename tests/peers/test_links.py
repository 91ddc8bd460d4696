"""Each fault over real sockets, through the exact proxy and through a real Toxiproxy."""

import contextlib
import socket

import pytest
import trio

from lab.conductor.processes.toxiproxy_server import PROGRAM, toxiproxy_server
from peers import tcp
from peers.proxy.exact import ExactLink
from peers.proxy.link import CannotInject, Degradation
from peers.proxy.records import LinkFaulted, LinkFaultLanded, LinkHealed
from peers.proxy.toxics import Toxic
from peers.proxy.toxiproxy_api import ToxiproxyApi
from peers.proxy.toxiproxy_link import ToxiproxyLink

WHOLE_STORY = [LinkFaulted, LinkFaultLanded, LinkHealed]


@pytest.fixture(scope="module")
def api(need):
    need(PROGRAM)
    with toxiproxy_server(None) as address:
        yield ToxiproxyApi(address)


@pytest.fixture(params=["exact", "toxiproxy"])
def either(request):
    return request.getfixturevalue("api") if request.param == "toxiproxy" else None


class Wire:
    """A link in front of a server that echoes."""

    def __init__(self):
        self.records, self.arrived = [], b""

    def record(self, record):
        self.records.append(type(record))
        return len(self.records)

    async def echo(self, stream):
        with contextlib.suppress(*tcp.BROKEN):
            async for data in stream:
                self.arrived += data
                await stream.send_all(data)

    async def connect(self, *, proven=False):
        stream = await tcp.connect(self.link.port)
        self.streams.callback(stream.socket.close)
        assert not proven or await ask(stream, b"?") == b"?"
        return stream


async def ask(stream, text):
    """The echo, or how the connection ended."""
    answer = b""
    try:
        await stream.send_all(text)
        while not text or len(answer) < len(text):
            if not (data := await stream.receive_some()):
                return "closed"
            answer += data
    except trio.BrokenResourceError:
        return "reset"
    return answer


def on_a_wire(api, story):
    wire = Wire()

    async def main():
        with trio.fail_after(60), contextlib.ExitStack() as wire.streams:
            async with trio.open_nursery() as nursery:
                [listener] = await trio.open_tcp_listeners(0, host="127.0.0.1")
                port = listener.socket.getsockname()[1]
                nursery.start_soon(trio.serve_listeners, wire.echo, [listener])
                ends = {"upstream": lambda: port, "record": wire.record}
                wire.link = ToxiproxyLink("ui", api=api, **ends) if api else ExactLink("ui", **ends)
                await nursery.start(wire.link.serve)
                await story(wire)
                nursery.cancel_scope.cancel()

    trio.run(main)
    assert not api or api.names() == []
    return wire


def test_a_slow_and_sliced_link_loses_nothing(either):
    async def story(wire):
        stream, text = await wire.connect(proven=True), bytes(range(256)) * 20
        await wire.link.degrade(Degradation(latency_s=0.01, bytes_per_s=500_000, slice_bytes=100))
        assert await ask(stream, text) == text
        await wire.link.heal()
        assert await ask(stream, b"again") == b"again"

    assert on_a_wire(either, story).records == WHOLE_STORY


@pytest.mark.parametrize("lifted_by", ["heal", "cut"])
def test_a_delayed_answer_comes_with_a_heal_and_is_lost_with_a_cut(either, lifted_by):
    async def story(wire):
        stream = await wire.connect(proven=True)
        await wire.link.degrade(Degradation(latency_s=3600))
        await stream.send_all(b"late")
        while LinkFaultLanded not in wire.records:
            await trio.lowlevel.checkpoint()
        await (wire.link.heal() if lifted_by == "heal" else wire.link.cut("close"))
        assert await stream.receive_some() == (b"late" if lifted_by == "heal" else b"")

    on_a_wire(either, story)


def test_a_request_arrives_and_its_answer_is_lost(either):
    async def story(wire):
        await wire.link.degrade(Degradation(lose="answers"))
        assert await ask(await wire.connect(), b"do it") == "closed"
        await wire.link.heal()
        await wire.connect(proven=True)

    wire = on_a_wire(either, story)
    assert (wire.arrived, wire.records) == (b"do it?", WHOLE_STORY)


@pytest.mark.parametrize("next_fault", [None, Degradation(latency_s=0.001)])
def test_no_connection_comes_out_of_a_black_hole(either, next_fault):
    async def story(wire):
        used, idle = await wire.connect(proven=True), await wire.connect(proven=True)
        await wire.link.degrade(Degradation(lose="everything"))
        await used.send_all(b"lost")
        while LinkFaultLanded not in wire.records:
            await trio.lowlevel.checkpoint()
        await (wire.link.degrade(next_fault) if next_fault else wire.link.heal())
        assert await ask(used, b"") in ("closed", "reset")
        assert await ask(idle, b"") == "closed"
        await wire.connect(proven=True)

    assert on_a_wire(either, story).arrived == b"???"


def test_a_close_ends_open_and_new_connections_until_it_is_healed(either):
    async def story(wire):
        stream = await wire.connect(proven=True)
        await wire.link.cut("close")
        assert [await ask(stream, b""), await ask(await wire.connect(), b"")] == ["closed", "closed"]
        await wire.link.heal()
        await wire.connect(proven=True)

    assert on_a_wire(either, story).records == WHOLE_STORY


def test_a_reset_meets_a_new_connection(either):
    async def story(wire):
        await wire.link.cut("reset")
        with pytest.raises((ConnectionResetError, trio.BrokenResourceError)):
            stream = await wire.connect()
            await stream.send_all(b"refused")
            await stream.receive_some()
        await wire.link.heal()

    wire = on_a_wire(either, story)
    assert (wire.arrived, wire.records) == (b"", WHOLE_STORY)


def test_the_labs_own_clients_always_meet_a_reset_after_connecting_and_never_during_it():
    async def story(wire):
        async def client():
            for _ in range(20):
                assert await ask(await wire.connect(), b"?") == "reset"

        await wire.link.cut("reset")
        async with trio.open_nursery() as nursery:
            for _ in range(10):
                nursery.start_soon(client)

    assert on_a_wire(None, story).arrived == b""


def test_a_reset_has_landed_though_its_client_felt_it_before_the_lab_could_see_it(api):
    async def story(wire):
        await wire.link.cut("reset")
        # Blocking calls: nothing else of the lab's runs between the reset and the heal.
        with pytest.raises(ConnectionResetError), socket.create_connection(("127.0.0.1", wire.link.port), 10) as sock:
            sock.sendall(b"refused")
            sock.recv(1)
        await wire.link.heal()

    assert on_a_wire(api, story).records == WHOLE_STORY


def test_a_fault_that_touches_nothing_does_not_land(either):
    async def story(wire):
        await wire.link.degrade(Degradation(lose="answers"))
        await wire.link.heal()
        await wire.connect(proven=True)

    assert on_a_wire(either, story).records == [LinkFaulted, LinkHealed]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (lambda link: link.cut("reset"), "not a reset"),
        (lambda link: link.cut("close", inside=True), "frames"),
        (lambda link: link.degrade(Degradation(latency_s=1, jitter_s=0.1)), "seed"),
        (lambda link: link.degrade(Degradation(latency_s=0.0005)), "whole milliseconds"),
        (lambda link: link.degrade(Degradation(bytes_per_s=1024)), "whole kB/s"),
    ],
)
def test_toxiproxy_refuses_what_it_cannot_do_exactly(api, fault, reason):
    async def story(wire):
        stream = await wire.connect(proven=True)
        with pytest.raises(CannotInject, match=reason):
            await fault(wire.link)
        assert (await ask(stream, b"untouched"), wire.link.faulty) == (b"untouched", False)

    assert on_a_wire(api, story).records == []


def test_a_toxic_that_toxiproxy_takes_and_ignores_is_found_out(api):
    proxy = api.create(1)
    with pytest.raises(CannotInject, match="'latency': 0"):
        api.change(proxy.name, old=[], new=[Toxic("latency", "downstream", {"latncy": 5, "jitter": 0})])
    api.remove(proxy.name)


def test_only_the_proxies_of_dead_labs_are_swept(api):
    with socket.create_server(("127.0.0.1", 0)) as alive:
        with socket.create_server(("127.0.0.1", 0)) as dead:
            in_use, _ = api.create(alive.getsockname()[1]), api.create(dead.getsockname()[1])
        api._call("post", "/proxies", json={"name": "theirs", "listen": "127.0.0.1:0", "upstream": in_use.upstream})
        with toxiproxy_server(api.address):
            assert set(api.names()) == {in_use.name, "theirs"}
    for name in api.names():
        api.remove(name)
