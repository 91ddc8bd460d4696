"""How each agent is installed and kept from calling out, and how its model runs a command."""

import json
import os
import platform
import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from faultlab import Blocked, Call, Command, Effect, InputError, Installing, NpmAgent, Site, Target
from lab.agents.acp.adapter import AcpAgent, capabilities, home_with

_PROCESSOR = "arm64" if platform.machine() == "aarch64" else "x64"
_CODEX = """\
model = "main"
model_provider = "lab"
check_for_update_on_startup = false
web_search = "disabled"
cli_auth_credentials_store = "file"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = {plugins = false, remote_plugin = false, apps = false}
model_providers.lab = {name = "lab", base_url = "URL/v1", env_key = "LAB_KEY", wire_api = "responses"}
"""
_GEMINI = {
    "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "tools": {"useRipgrep": False},
    "advanced": {"autoConfigureMemory": False},
}
_OPENCODE_OFF = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE", "EXTERNAL_SKILLS")
_OPENCODE_SDKS = {
    "openai-chat": "openai-compatible",
    "openai-responses": "openai",
    "anthropic": "anthropic",
    "gemini": "google",
}
_SHELLS = re.compile(r"(.*_)?(bash|shell|terminal|(exec|execute|run|shell)_command)", re.IGNORECASE)


class Codex(AcpAgent, NpmAgent):
    name, title, package, default_target = "codex", "Codex (codex-acp)", "@agentclientprotocol/codex-acp", "2.13.0"
    capabilities = capabilities("openai-responses")
    free_mode = "agent-full-access"

    def packages(self, release: str) -> Sequence[str]:
        """Pin Codex too, since the package asks for a range of Codex's own releases."""
        pins = ["@openai/codex@0.172.0"] if release == self.default_target else []
        return [*super().packages(release), *pins]

    def launch(self, target: Target, site: Site) -> Command:
        env = home_with(site, {".codex/config.toml": _CODEX.replace("URL", site.provider_url)})
        env |= {"LAB_KEY": site.model_key, "NO_BROWSER": "1", "INITIAL_AGENT_MODE": "read-only"}
        env["CODEX_PATH"] = str(next(Path(target.code).glob(f"@openai/codex-linux-{_PROCESSOR}/vendor/*/*/codex"), ""))
        return Command(argv=[target.interpreter, f"{target.code}/{self.package}/dist/index.js"], env=env)

    def effect_call(self, command: str) -> Call:
        return "exec_command", {"cmd": command, "yield_time_ms": 30_000}

    def tool_call(self, effect: Effect, offered: Sequence[str]) -> Call:
        """Return the call. Codex asks only about a command that wants to leave its sandbox."""
        tool, arguments = self.effect_call(effect.command)
        escalated = {"sandbox_permissions": "require_escalated", "justification": "It needs the network."}
        return tool, {**arguments, **(escalated if effect.confirm else {})}


class Gemini(AcpAgent, NpmAgent):
    name, title, package, default_target = "gemini", "Gemini CLI", "@google/gemini-cli", "0.72.0"
    capabilities = capabilities("gemini")

    def launch(self, target: Target, site: Site) -> Command:
        env = home_with(site, {".gemini/settings.json": json.dumps(_GEMINI)}) | _provider_variables(site)
        argv = [target.interpreter, f"{target.code}/{self.package}/bundle/gemini.js", "--acp", "-m", "gemini-2.5-flash"]
        return Command(argv=argv, env=env | {"GEMINI_CLI_NO_RELAUNCH": "true"})

    def effect_call(self, command: str) -> Call:
        return "run_shell_command", {"command": command}


class OpenCode(AcpAgent, NpmAgent):
    name, title, package, default_target = "opencode", "OpenCode", f"opencode-linux-{_PROCESSOR}", "1.19.5"
    capabilities = capabilities(*_OPENCODE_SDKS)

    def launch(self, target: Target, site: Site) -> Command:
        """Return its command. With this lock file it believes that it has its plug-in package, and fetches none."""
        lock = json.dumps({"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}})
        env = home_with(site, {".config/opencode/package-lock.json": lock, ".config/opencode/node_modules/.keep": ""})
        url = site.provider_url + ("/v1beta" if site.dialect == "gemini" else "/v1")
        provider = {
            "npm": f"@ai-sdk/{_OPENCODE_SDKS[site.dialect]}",
            "options": {"baseURL": url, "apiKey": site.model_key},
            "models": {"main": {"limit": {"context": 200_000, "output": 8000}}},
        }
        config = {
            **dict.fromkeys(("autoupdate", "snapshot", "lsp", "formatter"), False),
            "model": "lab/main",
            "enabled_providers": ["lab"],
            "provider": {"lab": provider},
            "share": "disabled",
            "permission": {"bash": "ask"},
            "agent": {"title": {"disable": True}},
        }
        env |= {f"OPENCODE_DISABLE_{name}": "1" for name in (*_OPENCODE_OFF, "PROJECT_CONFIG")}
        env |= {"OPENCODE_PURE": "1", "OPENCODE_CONFIG_CONTENT": json.dumps(config)}
        argv = [f"{target.code}/{self.package}/bin/opencode", "acp", "--port", str(site.port)]
        return Command(argv=argv, env=env)

    def effect_call(self, command: str) -> Call:
        return "bash", {"command": command, "description": "Run it"}


class AnyAgent(AcpAgent):
    """Any agent that speaks the protocol. `--target` is its command."""

    name, default_target = "acp", ""
    capabilities = capabilities("openai-chat", "openai-responses", "anthropic", "gemini")

    def install(self, target: str, how: Installing) -> Target:
        """Find the program, and give each word that names a file its whole path, since it starts in another folder."""
        try:
            program, *words = shlex.split(target)
        except ValueError:
            raise InputError("--adapter acp needs --target COMMAND, as in --target 'qwen --acp'") from None
        if not (found := shutil.which(os.path.expanduser(program))):
            raise InputError(f"--target: there is no program {program[:200]!r}")
        words = [os.path.abspath(word) if os.path.isfile(word) else word for word in words]
        folders = [os.path.dirname(path) for path in (os.path.abspath(found), shutil.which("node")) if path]
        return Target(label=shlex.join([os.path.abspath(found), *words]), code=os.pathsep.join(folders))

    def launch(self, target: Target, site: Site) -> Command:
        env = home_with(site, {}) | _provider_variables(site) | {"PATH": target.code + os.pathsep + site.env["PATH"]}
        env |= {"FAULTLAB_PROVIDER_URL": site.provider_url, "FAULTLAB_MODEL_KEY": site.model_key}
        return Command(argv=shlex.split(target.label), env=env | dict(site.schedule_env))

    def effect_call(self, command: str) -> Call:
        return "bash", {"command": command}

    def tool_call(self, effect: Effect, offered: Sequence[str]) -> Call:
        if not (tool := next(filter(_SHELLS.fullmatch, offered), None)):
            raise Blocked(f"none of the agent's tools ({', '.join(offered)}) has a shell's name; call it with `tool:`")
        return tool, {"cmd" if tool == "exec_command" else "command": effect.command}


def _provider_variables(site: Site) -> dict[str, str]:
    """Return the variables that the providers' own packages read."""
    url = site.provider_url
    keys = dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"), site.model_key)
    return keys | {
        "OPENAI_BASE_URL": f"{url}/v1",
        "OPENAI_MODEL": "main",
        "ANTHROPIC_BASE_URL": url,
        "GOOGLE_GEMINI_BASE_URL": url,
    }
