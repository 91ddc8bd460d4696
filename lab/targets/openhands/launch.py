"""The command and the environment that start a server offline, on loopback, with nothing of the user's."""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from lab.hosts.launch import KEEPER_SCRIPT
from lab.schedule.model import Schedule
from lab.targets.openhands.target import Target

MODULE = "openhands.agent_server"
WARM_SCRIPT = Path(__file__).with_name("warm_main.py")
TOOLS = {"bash": "every run", "git": "every run", "curl": "effects", "tmux": "the default terminal"}

_SETTINGS = {
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "PYTHONUNBUFFERED": "1",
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
    "DO_NOT_TRACK": "1",
    "ANONYMIZED_TELEMETRY": "false",
}
# Relative, and so the same for all servers: one that was configured before it was forked has the right ones.
_PATHS = {"OH_CONVERSATIONS_PATH": "run/storage", "OH_BASH_EVENTS_DIR": "bash_events", "OH_WORKSPACE_PATH": "workspace"}
_IN_AN_IMAGE = {
    "USER": "faultlab",  # the lab's user is seldom in the image's /etc/passwd
    "TINI_SUBREAPER": "1",  # tini, which upstream's images start with, reaps orphans even where it is not pid 1
}
_READ_AT_RUN_TIME = ("OH_", "OPENAI_API_KEY", "SESSION_API_KEY")


def missing_tools(schedule: Schedule, targets: Iterable[Target]) -> list[str]:
    if all(target.image for target in targets) or not schedule.needs_server:
        return []
    needed = {"bash", "git"}
    if schedule.effects:
        needed.add("curl")
    if any("terminal" in each.tools and each.terminal == "tmux" for each in schedule.conversations.values()):
        needed.add("tmux")
    return sorted(tool for tool in needed if not shutil.which(tool))


def base_environment(target: Target, folder: Path, dead_end: int) -> dict[str, str]:
    """`folder` is the server's own. `dead_end` is a loopback port that refuses: the proxy for all else."""
    for name in ("home", "tmp"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    found = [os.path.dirname(path) for tool in TOOLS if (path := shutil.which(tool))]
    usual = ["/usr/local/bin", "/usr/bin", "/bin"]
    proxies = dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), f"http://127.0.0.1:{dead_end}")
    env = _SETTINGS | proxies | {"no_proxy": "127.0.0.1,localhost"}
    env |= {"HOME": str(folder / "home"), "TMPDIR": str(folder / "tmp"), "TMUX_TMPDIR": str(folder)}
    env["SSL_CERT_DIR"] = env["TMPDIR"]  # nothing here speaks TLS, and each new HTTP client would load every root
    if target.image:
        env |= _IN_AN_IMAGE
    else:
        env["PATH"] = os.pathsep.join(dict.fromkeys([*(each for each in found if each not in usual), *usual]))
    if target.code and not target.code.endswith("site-packages"):
        env["PYTHONPATH"] = target.code
    return env


def server_environment(
    target: Target, folder: Path, dead_end: int, *, storage: Path, extra: Mapping[str, str]
) -> dict[str, str]:
    """For a server whose working directory is `folder`."""
    env = base_environment(target, folder, dead_end) | dict(extra) | _PATHS
    if target.image:
        return env | {"OH_CONVERSATIONS_PATH": str(storage)}
    link = folder / Path(_PATHS["OH_CONVERSATIONS_PATH"]).parent
    if not link.is_symlink():
        link.symlink_to(storage.parent)
    return env


def fork_server_environment(target: Target, folder: Path, dead_end: int) -> dict[str, str]:
    """A path that is worked out from HOME on import leads each fork to its own."""
    return base_environment(target, folder, dead_end) | _PATHS | {"HOME": "/proc/self/cwd/home"}


def server_argv(target: Target, port: int) -> list[str]:
    """An image's entrypoint is given only the arguments."""
    return [*([] if target.image else [target.python, "-m", MODULE]), "--host", "127.0.0.1", "--port", str(port)]


def with_probe(argv: list[str], *, port: int, path: str, storage: Path) -> list[str]:
    python, _, *module_and_arguments = argv
    return [python, str(KEEPER_SCRIPT.with_name("probe_main.py")), str(port), path, str(storage), *module_and_arguments]


def webhook_environment(url: str) -> dict[str, str]:
    """Each event is posted at once and by itself, so that each is a point."""
    settings = {"BASE_URL": url, "EVENT_BUFFER_SIZE": "1", "FLUSH_DELAY": "0.05", "NUM_RETRIES": "0"}
    return {f"OH_WEBHOOKS_0_{name}": value for name, value in settings.items()}


def _number(extra: Mapping[str, str], name: str, default: float) -> float:
    try:
        return float(extra.get(name, default))
    except ValueError:  # the server refuses to start, and says why
        return default


def lease_s(extra: Mapping[str, str]) -> float:
    """0 switches leases off."""
    return _number(extra, "OH_LEASE_TTL_SECONDS", 45)


def renews_leases(extra: Mapping[str, str]) -> bool:
    """It renews every 15 s, and says that a shorter lease lapses. A busy machine may make a renewal late."""
    return lease_s(extra) >= 20


def webhook_queue(extra: Mapping[str, str]) -> int:
    return int(_number(extra, "OH_WEBHOOKS_0_MAX_QUEUE_SIZE", 1000))


def forks_faithfully(extra: Mapping[str, str]) -> bool:
    """False if a variable might be read on import, which a forked server has already done without it."""
    return all(name.startswith(_READ_AT_RUN_TIME) for name in extra)
