"""The wire formats that the provider speaks. A new one is a module and a line in each table here."""

import re
from collections.abc import Mapping

from peers.provider.anthropic import Anthropic
from peers.provider.dialect import Dialect
from peers.provider.gemini import Gemini
from peers.provider.openai_chat import OpenAiChat
from peers.provider.openai_responses import OpenAiResponses
from peers.provider.script import Prompt

DIALECTS: Mapping[str, type[Dialect]] = {each.name: each for each in (OpenAiChat, OpenAiResponses, Anthropic, Gemini)}
_ROUTES = {
    OpenAiChat: re.compile("/chat/completions$"),
    OpenAiResponses: re.compile("/responses$"),
    Anthropic: re.compile("/messages$"),
    Gemini: re.compile("/models/[^:]+:(streamG|g)enerateContent$"),
}


def dialect_at(path: str) -> type[Dialect] | None:
    for dialect, route in _ROUTES.items():
        if route.search(path):
            return dialect
    return None


def read_prompt(dialect: str, body: str, path: str) -> Prompt:
    try:
        return DIALECTS[dialect].read(body, path)
    except (ValueError, RecursionError) as error:
        return Prompt(unreadable=f"is not one of {dialect}: {error}")
