"""A Toxiproxy server's API. Every call blocks, for a bounded time, and every change is read back."""

import contextlib
import re
import secrets
import socket
from collections.abc import Sequence
from typing import Any, TypeVar

import msgspec
from toxiproxy.api import APIConsumer
from toxiproxy.exceptions import InvalidToxic, NotFound, ProxyExists

from peers.proxy.link import CannotInject
from peers.proxy.toxics import Toxic

T = TypeVar("T")

_WITHIN_S = 10
_OURS = re.compile(r"faultlab-([0-9]{1,5})-[0-9a-f]{8}")
# The package's `Toxiproxy` and `Proxy` can be given no timeout and obey `http_proxy`. The class beneath them can
# be told better.
_DIRECT = {"http": None, "all": None}


class Proxy(msgspec.Struct, frozen=True):
    name: str
    listen: str
    upstream: str
    enabled: bool
    toxics: list[Toxic]

    @property
    def port(self) -> int:
        return int(self.listen.rpartition(":")[2])


class _Listed(msgspec.Struct):
    listen: str


class ToxiproxyApi:
    """Raises CannotInject for whatever goes wrong."""

    def __init__(self, address: str) -> None:
        self.address = address
        host, _, port = address.rpartition(":")
        # The package keeps the address on the class, so each server gets a class.
        self._consumer: Any = type("Consumer", (APIConsumer,), {"host": host, "port": int(port)})

    def names(self) -> list[str]:
        return list(self._read("/proxies", dict[str, _Listed]))

    def create(self, upstream_port: int) -> Proxy:
        name, upstream = f"faultlab-{upstream_port}-{secrets.token_hex(4)}", f"127.0.0.1:{upstream_port}"
        self._call("post", "/proxies", json={"name": name, "listen": "127.0.0.1:0", "upstream": upstream})
        proxy = self._read(f"/proxies/{name}", Proxy)
        if not proxy.enabled or proxy.upstream != upstream:
            raise CannotInject(f"Toxiproxy was asked for a proxy to {upstream} and shows {proxy}")
        return proxy

    def change(self, name: str, *, old: Sequence[Toxic], new: Sequence[Toxic]) -> None:
        """Toxiproxy takes a misspelt attribute without a word, so only what it lists afterwards counts."""
        kept = len(old) if new[: len(old)] == old else 0
        for place in reversed(range(kept, len(old))):  # one that feeds a closed toxic cannot be taken out first
            self._call("delete", f"/proxies/{name}/toxics/{place}")
        for place, toxic in enumerate(new[kept:], kept):
            self._call("post", f"/proxies/{name}/toxics", json={"name": str(place), **msgspec.to_builtins(toxic)})
        proxy = self._read(f"/proxies/{name}", Proxy)
        if not proxy.enabled:
            raise CannotInject(f"the proxy {name} was disabled in Toxiproxy")
        if _by_stream(proxy.toxics) != _by_stream(new):
            raise CannotInject(f"Toxiproxy was asked for {list(new)} and shows {proxy.toxics}")

    def remove(self, name: str) -> None:
        self._call("delete", f"/proxies/{name}")

    def remove_abandoned(self) -> None:
        """Those of labs that were killed: nothing listens any more on the port in their name."""
        for name in self.names():
            if (ours := _OURS.fullmatch(name)) and _is_free(int(ours[1])):
                with contextlib.suppress(CannotInject):  # another lab was quicker
                    self.remove(name)

    def _read(self, path: str, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(self._call("get", path), type=shape)
        except msgspec.DecodeError:
            raise CannotInject(f"what answers GET {path} at {self.address} is not Toxiproxy") from None

    def _call(self, method: str, path: str, **body: object) -> bytes:
        asked = f"{method.upper()} {path} at {self.address}"
        try:
            response = getattr(self._consumer, method)(
                path, timeout=_WITHIN_S, proxies=dict(_DIRECT), allow_redirects=False, **body
            )
        except (InvalidToxic, NotFound, ProxyExists) as error:
            raise CannotInject(f"{asked} was refused: {error.args[0][:200].decode(errors='replace').strip()}") from None
        except OSError as error:  # requests' errors are of this kind
            raise CannotInject(f"no Toxiproxy answered {asked} ({type(error).__name__})") from None
        if response.status_code >= 300:
            raise CannotInject(f"{asked} was answered with status {response.status_code}")
        return bytes(response.content)


def _by_stream(toxics: Sequence[Toxic]) -> list[Toxic]:
    return sorted(toxics, key=lambda each: each.stream)


def _is_free(port: int) -> bool:
    """Without connecting, which a live link would take for traffic."""
    with socket.socket() as sock, contextlib.suppress(OSError, OverflowError):
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        sock.bind(("127.0.0.1", port))
        return True
    return False
