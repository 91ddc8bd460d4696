"""`init`."""

import json
import re
from argparse import Namespace
from pathlib import Path

from lab import plugins
from lab.agents.registry import adapter
from lab.cli import settings
from lab.cli.output import print_json
from lab.errors import InputError
from lab.report.terminal import console, text

_STARTER = Path(__file__).with_name("starter")
_AGENT_FILE = "agent.yaml"


def init(arguments: Namespace) -> int:
    folder = Path(arguments.folder)
    # The first contract is about shell commands, so it goes with an agent that has a shell.
    chosen = arguments.adapter or (plugins.DEFAULT_ADAPTER if arguments.contracts else _AGENT_FILE)
    files = _files(chosen, arguments.contracts)
    written, kept = [], []
    try:
        if (folder / settings.FILE).exists():
            raise InputError(f"{folder / settings.FILE} is already there; nothing was written")
        for name, content in files.items():
            if (path := folder / name).exists():
                kept.append(str(path))
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content, encoding="utf-8")
            written.append(str(path))
    except OSError as error:
        raise InputError(f"cannot write {error.filename}: {error.strerror}") from None
    if arguments.json:
        print_json(written=written, kept=kept)
        return 0
    out = console()
    for verb, names in (("wrote", written), ("kept", kept)):
        for each in names:
            out.print(text(f"{verb} {each}"))
    is_described = plugins.is_agent_file(chosen)
    if str(folder / chosen) in written:
        task = f"Describe your agent in {chosen}" if is_described else f"Fill in each TODO in {chosen}"
        out.print(text(f"{task}, and check it with `faultlab conform`."))
    out.print(text(f"Then, in {folder.absolute()}: faultlab run{'' if is_described else ' schedules'}"))
    return 0


def _files(chosen: str, contracts: str | None) -> dict[Path, str]:
    """Return the files to write. The settings come last, so that an `init` that fails can be run again."""
    files = {Path("schedules/first.yaml"): _starter("first.yaml")}
    lines = [f"adapter = {_quoted(chosen)}"]
    if chosen.lower().endswith(".json"):
        raise InputError("an agent file with comments is YAML: name one that ends in .yaml")
    if plugins.is_agent_file(chosen):
        files = {Path(chosen): _starter(_AGENT_FILE)}
    elif chosen.endswith(".py"):
        name = re.sub(r"[^a-z0-9]+", "-", Path(chosen).stem.lower()).strip("-")
        if name in ("", "adapter", plugins.DEFAULT_ADAPTER, plugins.NO_ADAPTER):
            name = "my-agent"
        files[Path(chosen)] = _starter("adapter.py").replace("my-agent", name)
    else:
        with plugins.using(plugins.chosen(chosen, ())):
            lines.append(f"target = {_quoted(adapter().default_target)}")
    if contracts:
        files |= {Path(contracts, name): _starter(name) for name in ("NO-WIPE-001.yaml", "no_wipe.py")}
        lines.append(f"contracts = {_quoted(contracts)}")
    heading = "# Defaults for the options of the same names: adapter, target, python, contracts, known and store."
    return files | {Path(settings.FILE): "\n".join([heading, *lines, ""])}


def _starter(name: str) -> str:
    return (_STARTER / name).read_text(encoding="utf-8")


def _quoted(word: str) -> str:
    if not word.isprintable():
        raise InputError(f"{word[:80]!r} cannot be written in {settings.FILE}")
    return json.dumps(word, ensure_ascii=False)  # which is also a TOML string
