"""Asks a real provider, with a key that goes nowhere else."""

import json
import re
from dataclasses import dataclass, replace
from urllib.parse import quote, urlsplit

import aiohttp

from peers.provider.dialect import Heard, payload
from peers.provider.script import Chunk, Upstream
from peers.provider.server import Asked

_WITHIN_S = 300
_MOST_BYTES = 32 * 2**20
_PASSED_ON = ("anthropic-version", "anthropic-beta")
_HIDDEN = "<upstream-key>"
_BAD_KEY = re.compile(
    "API_KEY_(INVALID|EXPIRED)|API key (not valid|expired)|valid API key"
)  # Google says so with a 400


class UpstreamFailed(Exception):
    """A failure of the real provider, from which nothing could be learnt."""


@dataclass(frozen=True)
class Said:
    status: int
    chunks: tuple[Chunk, ...]  # each event of a stream, or the whole body; none if they cannot be passed on as they are
    heard: Heard
    retry_after_s: int | None


async def ask(upstream: Upstream, asked: Asked) -> Said:
    """Ask the real provider. Its whole answer is read first, so that no tool call gets through unseen."""
    dialect = asked.dialect
    headers = {name: asked.headers[name] for name in _PASSED_ON if name in asked.headers}
    headers[dialect.key_header] = f"Bearer {upstream.key}" if dialect.key_header == "Authorization" else upstream.key
    try:
        body = json.loads(asked.body)
        body |= {"model": upstream.model} if "model" in body else {}
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=_WITHIN_S)) as session,
            session.post(_url(upstream, asked), json=body, headers=headers, allow_redirects=False) as response,
        ):
            raw = bytearray()
            async for data in response.content.iter_any():
                if len(raw := raw + data) > _MOST_BYTES:
                    raise UpstreamFailed(f"the upstream's answer is larger than {_MOST_BYTES >> 20} MiB")
    except (aiohttp.ClientError, TimeoutError, ValueError, TypeError) as error:
        cause = str(error).replace(upstream.key, _HIDDEN) or type(error).__name__
        raise UpstreamFailed(f"the upstream {upstream.url} could not be asked: {cause}") from None
    text, wait = raw.decode(errors="replace").replace(upstream.key, _HIDDEN), response.headers.get("Retry-After", "")
    if response.status == 400 and _BAD_KEY.search(text):
        raise UpstreamFailed("the upstream answered 400, and says that the key is not valid")
    if response.status in (401, 403, 404) or 300 <= response.status < 400:
        raise UpstreamFailed(f"the upstream answered {response.status}; check its URL, the model and the key")
    if response.status >= 400:
        return Said(response.status, (Chunk(data=text),), Heard(), int(wait) if wait.isdigit() else None)
    return _read(upstream, asked, text)


def _url(upstream: Upstream, asked: Asked) -> str:
    """Return the URL to ask. A base with no path gets the API's usual version before the route."""
    base, bare = upstream.url.rstrip("/"), not urlsplit(upstream.url).path.strip("/")
    if asked.dialect.name == "gemini":
        route = "streamGenerateContent?alt=sse" if asked.prompt.streamed else "generateContent"
        return f"{base}{'/v1beta' * bare}/models/{quote(upstream.model)}:{route}"
    if asked.dialect.name == "anthropic":
        return f"{base.removesuffix('/v1')}/v1/messages"
    return f"{base}{'/v1' * bare}/{'responses' if asked.path.endswith('/responses') else 'chat/completions'}"


def _read(upstream: Upstream, asked: Asked, text: str) -> Said:
    heard, chunks = Heard(), []
    events = re.split(r"(?<=\n\n)|(?<=\r\n\r\n)", text) if asked.prompt.streamed else [text]
    for event in filter(None, events):
        data, had, finished = payload(event) if asked.prompt.streamed else event, len(heard.texts), heard.finish
        try:
            if data not in ("", "[DONE]"):
                asked.dialect.hear(json.loads(data), heard)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise UpstreamFailed(
                f"the upstream's answer is not one answer in {asked.dialect.name}: {data[:80]!r}"
            ) from None
        heard.texts[had:] = filter(None, ["".join(heard.texts[had:])])
        chunks.append(Chunk(data=event, text="".join(heard.texts[had:]), finishes=bool(heard.finish and not finished)))
    said = Said(200, tuple(chunks), heard, None)
    if not any(upstream.key in each for each in ("".join(heard.texts), heard.reasoning, repr(heard.calls))):
        return said
    # It was in pieces, so the provider's own bytes still hold it.
    heard.texts = ["".join(heard.texts).replace(upstream.key, _HIDDEN)]
    heard.reasoning = heard.reasoning.replace(upstream.key, _HIDDEN)
    heard.calls = {key: [each.replace(upstream.key, _HIDDEN) for each in call] for key, call in heard.calls.items()}
    return replace(said, chunks=())
