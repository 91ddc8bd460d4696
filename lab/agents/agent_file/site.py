"""What an agent finds around it in one run: the values of the placeholders, its variables and its programs."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lab.agents.agent_file.model import Description
from lab.agents.agent_file.placeholders import fill_text
from lab.agents.target import Site

_PYTHONS = ("python", "python3")
_URLS = {
    **dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_BASE"), "/v1"),
    **dict.fromkeys(("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"), ""),
    **dict.fromkeys(("GOOGLE_GEMINI_BASE_URL", "GEMINI_API_BASE"), ""),
}
_KEYS = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY")
PROVIDER_VARIABLES = (*_URLS, *_KEYS)


@dataclass(frozen=True)
class Place:
    description: Description
    site: Site

    @property
    def values(self) -> dict[str, object]:
        site = self.site
        return {
            "port": site.port,
            "storage": str(site.storage),
            "service": site.service_url,
            "provider": site.provider_url,
        }

    def provider_variables(self) -> dict[str, str]:
        urls = {name: self.site.provider_url + end for name, end in _URLS.items()}
        return urls | dict.fromkeys(_KEYS, self.site.model_key)

    def own_variables(self, values: Mapping[str, object]) -> dict[str, str]:
        """Return the file's `env`, as far as its values are known, under the schedule's."""
        env = {}
        for name, template in self.description.env.items():
            try:
                env[name] = fill_text(self._through_links(template), values)
            except KeyError:  # it is one of each turn
                continue
        return env | dict(self.site.schedule_env)

    def command(self, words: Sequence[str], values: Mapping[str, object], python: str) -> list[str]:
        program, *arguments = (fill_text(self._through_links(word), values) for word in words)
        return [program_named(program, self.description, python), *arguments]

    def _through_links(self, text: str) -> str:
        """Put a link's proxy in the place of each allowed address that the schedule breaks."""
        for address, proxy in self.site.links.items():
            text = re.sub(rf"(127\.0\.0\.1|localhost):{address.rpartition(':')[2]}\b", proxy, text)
        return text


def program_named(word: str, description: Description, python: str) -> str:
    if word in _PYTHONS:
        return python
    if os.sep in word:
        return os.path.normpath(description.folder / word)
    return shutil.which(word, path=search_path(description, python)) or word


def search_path(description: Description, python: str) -> str:
    """Return the agent's PATH: its own programs, and then the user's."""
    if "PATH" in description.env:
        return description.env["PATH"]
    own = [os.path.dirname(python), str(description.folder / "node_modules/.bin")]
    return os.pathsep.join(dict.fromkeys([*filter(None, own), *os.get_exec_path()]))
