"""The command and the environment that start a server offline, on loopback, with nothing of the user's."""

from collections.abc import Mapping
from pathlib import Path

from faultlab import Command, LeaseTerms, Site, Target, WarmStart, hosting, language
from lab.agents.openhands import api

LEASE_VARIABLE = "OH_LEASE_TTL_SECONDS"
MODULE = "openhands.agent_server"
WARM_SCRIPT = Path(__file__).with_name("warm_main.py")
# Importing its browser tool makes these, whatever TMPDIR says, and fails if it cannot. The lab turns that tool off.
UNUSED_FOLDERS = ("/tmp/browser-use-downloads-",)

_SETTINGS = {
    "OH_ENABLE_VSCODE": "false",
    "OH_ENABLE_VNC": "false",
    "OH_ENABLE_BROWSER": "false",
    "OH_PRELOAD_TOOLS": "false",
    # Not any key will do: with cryptography 51, most make every create fail.
    "OH_SECRET_KEY": "lab-key-1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    # Logging keeps its default, which has stalled real servers. A wide page keeps its lines whole.
    "COLUMNS": "250",
    "OPENHANDS_SUPPRESS_BANNER": "1",
    "ANONYMIZED_TELEMETRY": "false",
}
# Relative, and so the same for all servers: one that was configured before it was forked has the right ones.
_PATHS = {"OH_CONVERSATIONS_PATH": "run/storage", "OH_BASH_EVENTS_DIR": "bash_events", "OH_WORKSPACE_PATH": "workspace"}
_IN_AN_IMAGE = {
    "USER": "faultlab",  # the lab's user is seldom in the image's /etc/passwd
    "TINI_SUBREAPER": "1",  # tini, which upstream's images start with, reaps orphans even where it is not pid 1
}
_READ_AT_RUN_TIME = ("OH_", "OPENAI_API_KEY", "SESSION_API_KEY")


def needed_programs(schedule: language.Schedule) -> set[str]:
    uses_tmux = any("terminal" in spec.tools and spec.terminal == "tmux" for spec in schedule.conversations.values())
    return {"bash", "git", "tmux"} if uses_tmux else {"bash", "git"}


def environment(target: Target, bare: Mapping[str, str]) -> dict[str, str]:
    env = {**bare, **_SETTINGS}
    env["OH_CONVERSATION_WORKTREE_ROOT"] = f"{bare['TMPDIR']}/worktrees"  # by default they would be left in /tmp
    if target.image:
        env |= _IN_AN_IMAGE
    if target.code and not target.code.endswith("site-packages"):
        env["PYTHONPATH"] = target.code
    return env


def base_environment(target: Target, folder: Path, closed_port: int) -> dict[str, str]:
    return environment(target, hosting.bare_environment(folder, closed_port))


def command(target: Target, site: Site) -> Command:
    """Return the command that starts a server. An image's entrypoint is given only the arguments."""
    env = environment(target, site.env) | dict(site.schedule_env) | _PATHS
    argv = ["--host", "127.0.0.1", "--port", str(site.port)]
    if target.image:
        env["OH_CONVERSATIONS_PATH"] = str(site.storage)
    else:
        argv = [target.python, "-m", MODULE, *argv]
        link = site.folder / Path(_PATHS["OH_CONVERSATIONS_PATH"]).parent
        if not link.is_symlink():
            link.symlink_to(site.storage.parent)
    headers = api.key_headers(site.schedule_env)
    return Command(argv=argv, env=env, ready_path=api.READY_PATH, health_path=api.HEALTH_PATH, headers=headers)


def warm_start(target: Target, bare: Mapping[str, str]) -> WarmStart:
    """Return how to start the fork server. A path worked out from HOME on import leads each fork to its own."""
    return WarmStart(target.python, WARM_SCRIPT, environment(target, bare) | _PATHS | {"HOME": "/proc/self/cwd/home"})


def webhook_environment(url: str) -> dict[str, str]:
    """Return the variables that post each event at once and by itself, so that each is a point."""
    settings = {"BASE_URL": url, "EVENT_BUFFER_SIZE": "1", "FLUSH_DELAY": "0.05", "NUM_RETRIES": "0"}
    return {f"OH_WEBHOOKS_0_{name}": value for name, value in settings.items()}


def _number(extra: Mapping[str, str], name: str, default: float) -> float:
    try:
        return float(extra.get(name, default))
    except ValueError:  # the server refuses to start, and says why
        return default


def lease_terms(env: Mapping[str, str]) -> LeaseTerms:
    """Return a lease's terms. The server renews every 15 s, or later on a busy machine, so a short lease lapses."""
    seconds = _number(env, LEASE_VARIABLE, 45)
    return LeaseTerms(seconds, renewed=seconds >= 20)


def webhook_queue(extra: Mapping[str, str]) -> int:
    return int(_number(extra, "OH_WEBHOOKS_0_MAX_QUEUE_SIZE", 1000))


def forks_faithfully(extra: Mapping[str, str]) -> bool:
    return all(name.startswith(_READ_AT_RUN_TIME) for name in extra)
