"""What caused each effect, and whether that cause could have repeated it by itself.

An effect's command usually comes in a tool call, which is then its cause. One that is written in a file, such as a
script or an MCP server, goes to the tool call that was running when its process began.
"""

import re
import shlex
from collections.abc import Collection, Sequence

from lab.history import facts, records
from lab.history.facts import CLOCK_TICK_S
from lab.history.history import History
from lab.history.kinds import RESULT_KINDS
from peers.clients.records import CallInvoked
from witnesses.records import EffectIssued, ProcessesSeen

_SEPARATORS = (";", "&&", "||", "|", "&")
_MAY_REPEAT = {"for", "while", "until", "select", "function", "alias", "trap", "eval", "(", "()", "{", "<<", "<<-"}
_LOOP = re.compile(r"\b(for|while|until)\b")


def attribute_effects(entries: Sequence[records.Entry], history: History, harmless_tools: Collection[str]) -> None:
    censuses = [entry for entry in entries if isinstance(entry.record, ProcessesSeen)]
    api_calls = _api_calls(entries, history)
    files = {e.record.token: e.record.once_in for e in entries if isinstance(e.record, EffectIssued)}
    for effect in history.effects:
        placeholder = f"${{effect.{effect.name}}}"
        if effect.call_id:
            calls = (call for call in history.tool_calls if call.call_id == effect.call_id)
            command = next(map(history.command_of, calls), None)
            effect.may_loop = effect.embedded and not runs_once(command or "", placeholder)
        elif call := api_calls.get(effect.token):
            effect.call, effect.may_loop = call.seq, not runs_once(call.text, placeholder)
        elif _is_a_hooks(history, effect):
            effect.via, effect.may_loop = "hook", True
        else:
            times = _began_t(effect, censuses), effect.t
            began = (_running(history, effect.conversation, t, harmless_tools) for t in times)
            effect.suspects = next(filter(None, began), [])
            effect.call_id = effect.suspects[0] if len(effect.suspects) == 1 else None
            causes = [call for call in history.tool_calls if call.call_id == effect.call_id]
            effect.may_loop = not (causes and _uses_once(history, causes[0], files[effect.token]))
            effect.embedded = True


def _is_a_hooks(history: History, effect: facts.Effect) -> bool:
    named = any(f"${{effect.{effect.name}}}" in hook.command for hook in history.hooks)
    return named or effect.name in history.conversation(effect.conversation).hook_effects


def _uses_once(history: History, call: facts.ToolCall, file: str | None) -> bool:
    """Return whether a tool call is one request to an MCP server, or one plain start of the script in `file`."""
    if file is None or not history.is_shell(call):
        return file is not None
    command = history.command_of(call) or ""
    return bool(re.fullmatch(rf"((ba)?sh +)?(\./|\$\{{workspace\}}/)?{re.escape(file)}( +[\w=./-]+)*", command))


def file_runs_once(text: str, part: str) -> bool:
    """Return whether a script runs `part` once; or, as an MCP server, has no loop but the one that reads requests."""
    if "tools/call" in text:
        return len(_LOOP.findall(text)) <= 1 and not re.search(r"\(\)\s*\{|\b(function|def)\b", text)
    return runs_once("\n".join(line for line in text.splitlines() if not line.lstrip().startswith("#")), part)


def runs_once(command: str, part: str) -> bool:
    """Return whether a shell command is a plain list of commands, in which `part` is one by itself."""
    words = _words(command) or []
    starts = sum(word == part and before in _SEPARATORS for before, word in zip([";", *words], words, strict=False))
    return 0 < starts == command.count(part) and not _MAY_REPEAT.intersection(words)


def is_plain(command: str) -> bool:
    """Return whether a shell command is a list of commands with no loop, and none in the background."""
    words = _words(command)
    return words is not None and not (_MAY_REPEAT | {"&"}).intersection(words)


def _words(command: str) -> list[str] | None:
    lexer = shlex.shlex(command.replace("\n", " ; "), punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:  # a quote is left open
        return None


def _api_calls(entries: Sequence[records.Entry], history: History) -> dict[str, facts.Call]:
    """Return, by token, the calls to the server's own shell route that held an effect's command."""
    calls = [call for call in history.calls if call.op == "bash"]
    bodies = {entry.seq: entry.record.body or "" for entry in entries if isinstance(entry.record, CallInvoked)}
    return {effect.token: call for effect in history.effects for call in calls if effect.token in bodies[call.seq]}


def _began_t(effect: facts.Effect, censuses: Sequence[records.Entry]) -> float:
    """Return when the outermost command around the effect's own process was started."""
    for entry in censuses:
        if isinstance(seen := entry.record, ProcessesSeen) and seen.call == effect.seq:
            commands = {each.pid: each for each in seen.processes if each.role == "command"}
            process = next((each for each in commands.values() if effect.token in each.command), None)
            while process and process.parent in commands:
                process = commands[process.parent]
            if process:
                return entry.t - process.age_s
    return effect.t


def _running(history: History, conversation: str, t: float, harmless_tools: Collection[str]) -> list[str]:
    """Return the tool calls that may have been running then, less those that only cause an effect of their own."""
    made = [call for call in history.tool_calls if call.conversation == conversation and call.t <= t + CLOCK_TICK_S]
    asked = history.requests_of(conversation, "agent", "subagent")
    if not made or any(made[-1].t < each.t < t - CLOCK_TICK_S for each in asked):
        return []
    statuses = [each for each in history.statuses_of(conversation) if each.t < t - CLOCK_TICK_S]
    stopped = statuses[-1] if statuses and statuses[-1].status != "running" else None
    starters = (call for call in history.starters(conversation) if call.t < t)
    if stopped and all(call.ended_before(stopped.seq) for call in starters):
        return []
    over = {each.call_id for each in history.events if each.kind in RESULT_KINDS and each.t < t - CLOCK_TICK_S}
    over |= {each.call_id for each in history.effects if not each.embedded}
    return [
        call.call_id
        for call in made
        if call.request == made[-1].request and call.call_id not in over and call.tool not in harmless_tools
    ]
