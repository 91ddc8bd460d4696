"""Each fault in Toxiproxy's terms, or the reason why it has none."""

from msgspec import Struct

from peers.proxy.link import CannotInject, Degradation


class Toxic(Struct, frozen=True):
    """As Toxiproxy lists it. Every attribute is spelt out, so that what is read back compares equal."""

    type: str
    stream: str
    attributes: dict[str, int]
    toxicity: float = 1.0


def refusal(reason: str) -> CannotInject:
    return CannotInject(f"Toxiproxy {reason}; the exact proxy can do it")


def for_cut(how: str, *, inside: bool) -> list[Toxic]:
    """A disabled proxy would refuse new connections, which tells a client more than a cut does."""
    if inside:
        raise refusal("knows nothing of frames, so it cannot cut inside one")
    if how == "reset":
        return [Toxic("reset_peer", "upstream", {"timeout": 0})]
    return _lose_everything(close_after_ms=1)


def for_degradation(fault: Degradation) -> list[Toxic]:
    toxics = []
    if fault.jitter_s:
        raise refusal("ignores its seed, so its jitter cannot be repeated")
    if fault.lose == "everything":
        return _lose_everything(close_after_ms=0)  # never
    if fault.latency_s:
        latency_ms = round(fault.latency_s * 1000, 6)
        if latency_ms % 1:
            raise refusal(f"delays by whole milliseconds, not by {latency_ms:g}")
        toxics.append(Toxic("latency", "downstream", {"latency": int(latency_ms), "jitter": 0}))
    if fault.lose:
        return [*toxics, Toxic("limit_data", "downstream", {"bytes": 0})]
    if fault.bytes_per_s:
        if fault.bytes_per_s % 1000:
            raise refusal(f"limits bandwidth in whole kB/s, not to {fault.bytes_per_s} B/s")
        toxics.append(Toxic("bandwidth", "downstream", {"rate": fault.bytes_per_s // 1000}))
    if fault.slice_bytes:
        sizes = {"average_size": fault.slice_bytes, "size_variation": 0, "delay": 0}  # a variation is unseeded
        toxics.append(Toxic("slicer", "downstream", sizes))
    # Adding a toxic makes the last one let go of what it holds, and a cut must lose that instead.
    return [*toxics, Toxic("noop", "downstream", {})]


def _lose_everything(*, close_after_ms: int) -> list[Toxic]:
    return [Toxic("timeout", stream, {"timeout": close_after_ms}) for stream in ("upstream", "downstream")]
