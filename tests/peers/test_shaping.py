"""On trio's virtual clock, so that every time is exact."""

import itertools

import pytest
import trio
import trio.testing

from peers.proxy.link import Degradation
from peers.proxy.shaping import Shaper

TEXT = bytes(range(250)) * 4


def shaped(fault, writes, *, seed="0", heal_at=None):
    """`writes` are (time, bytes) at the far end. Returns the same for the near end."""
    got, faults = [], [fault]

    class Sink:
        async def send_all(self, data):
            got.append((round(trio.current_time(), 6), bytes(data)))

    async def main():
        far, source = trio.testing.memory_stream_one_way_pair()
        shaper = Shaper(source, Sink(), lambda: faults[-1], seed)

        async def write():
            for at, data in writes:
                await trio.sleep_until(at)
                await far.send_all(data)
            await far.aclose()

        async def heal():
            await trio.sleep_until(heal_at)
            faults.append(None)
            shaper.changed()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(write)
            if heal_at:
                nursery.start_soon(heal)
            while data := await shaper.receive(lambda: None):
                await shaper.send(data)

    trio.run(main, clock=trio.testing.MockClock(autojump_threshold=0))
    assert b"".join(data for _, data in got) == b"".join(data for _, data in writes)
    return got


def cuts(got):
    return set(itertools.accumulate(len(data) for _, data in got))


def test_latency_delays_every_byte_alike_and_does_not_add_up():
    writes = [(0, b"a"), (1, b"b"), (2, b"c"), (30, b"d")]
    assert shaped(Degradation(latency_s=10), writes) == [(at + 10, data) for at, data in writes]


def test_jitter_is_bounded_and_seeded():
    fault, writes = Degradation(latency_s=3, jitter_s=2), [(10 * n, b"x") for n in range(50)]
    got = shaped(fault, writes)
    delays = [at - sent for (at, _), (sent, _) in zip(got, writes, strict=True)]
    assert 1 <= min(delays) < 2 and 4 < max(delays) <= 5
    assert shaped(fault, writes) == got != shaped(fault, writes, seed="1")


def test_the_same_seed_gives_the_same_slices_however_the_bytes_were_written():
    fault = Degradation(slice_bytes=7)
    whole = shaped(fault, [(0, TEXT)])
    assert {len(data) for _, data in whole} == set(range(1, 8))
    assert cuts(shaped(fault, [(0, TEXT[:333]), (1, TEXT[333:])])) == cuts(whole) | {333}
    assert cuts(shaped(fault, [(0, TEXT)], seed="1")) != cuts(whole)


@pytest.mark.parametrize("slice_bytes", [0, 3])
def test_bandwidth_spreads_the_bytes_evenly(slice_bytes):
    got = shaped(Degradation(bytes_per_s=500, slice_bytes=slice_bytes), [(0, TEXT)])
    assert [at for at, _ in got] == pytest.approx([sent / 500 for sent in sorted(cuts(got))])
    assert len(got) >= 100


@pytest.mark.parametrize("fault", [Degradation(latency_s=600), Degradation(bytes_per_s=1)])
def test_a_heal_lets_what_is_held_go_at_once(fault):
    assert shaped(fault, [(0, TEXT), (1, TEXT)], heal_at=2.5)[-1][0] == 2.5
