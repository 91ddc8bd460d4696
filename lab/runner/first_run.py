"""The first run of an agent file: one plain turn, which shows whether the file fits its agent and how that works."""

from dataclasses import dataclass

from lab.agents.agent_file.model import Description
from lab.agents.features import unfit_reply
from lab.history.history import History
from lab.history.kinds import WAITING
from lab.history.store import RunFolder
from lab.hosts.processes.launch import log_tail
from lab.schedule.catalog import Scenario
from lab.schedule.drafts import as_text
from lab.schedule.parse import parse_schedule
from lab.verdicts.results import RunResult

_NAME = "first run"


@dataclass(frozen=True)
class Learned:
    dialect: str = "openai-chat"
    streams: bool = True
    effects_are_named: bool = False  # its tool passes the effect's number on to the service

    def unfit(self, scenario: Scenario) -> str | None:
        return unfit_reply(scenario.schedule, lambda _: self.dialect, self.streams)


def first_scenario(description: Description) -> Scenario:
    call = [{"calls": [{"effect": "first"}]}] if description.tool else []
    replies = [*call, {"text": ["It is ", "done."], "times": 3}]
    text = as_text({"conversations": {"main": {"replies": replies}}, "steps": [{"send": "Please see to it"}]})
    return Scenario(_NAME, text, parse_schedule(text, origin=_NAME, contracts=()))


def learn(history: History) -> Learned:
    request = history.requests_of("main")[0]
    named = any("${effect." in each.route + each.body + (each.key or "") for each in history.effects)
    return Learned(request.dialect, request.streamed, named)


def misfit(description: Description, result: RunResult, history: History, folder: RunFolder) -> str | None:
    """Return why no schedule can be played, with the agent's own words and what to look at."""
    if reason := _misfit(description, result, history, log_tail(folder.server_log("server"))):
        return ". ".join([reason.rstrip("."), *(each for each in result.refused[-3:] if each not in reason)])
    return None


def _misfit(description: Description, result: RunResult, history: History, logged: str) -> str | None:
    turns = [call for call in history.calls if call.is_turn]
    if obstacle := next((each.reason for each in history.obstacles), None if turns else result.reasons[0]):
        has_started = not history.servers or history.servers[0].ready_seq
        return obstacle if has_started else f"the agent does not start: {obstacle.removeprefix(_SERVER)}"
    last, tool = turns[-1], description.tool
    said = " ".join(" ".join(each.text for each in history.pieces if each.call == last.seq).split())[:300]
    own = f"Its answer to `{last.op}` was {last.status or ''} {last.answer or said or 'empty'}"
    own = " ".join(own.split()) if last.ending else f"Its answer to `{last.op}` never ended"
    own += f". Its log ends: {logged}" if last.outcome != "ok" and logged not in own else ""
    if not history.requests:
        hint = "" if last.outcome == "fail" else ". If it has a variable of its own for that URL, set it to ${provider}"
        return f"the agent never called the model. {own}{hint}"
    if not history.requests_of("main"):
        return f"the agent offers the model no tools, so there is none named {tool.name if tool else ''!r}. {own}"
    if tool and not history.effects:
        made = history.tool_calls[0].arguments if history.tool_calls else ""
        results = [each.text for each in history.prompt_messages if each.result_of]
        told = f"It told the model: {' '.join(results[-1].split())[:400]}" if results else own
        waits = last.ending == "finished" and not results and not any(e.status == WAITING for e in history.statuses)
        hint = "If it asks for approval, add `waiting` and `approve`" if waits else _ARGUMENTS_OR_SERVICE
        return f"the model called {tool.name} with {made}, and no request reached the service. {told}. {hint}"
    if last.ending != "finished":
        return f"the agent's first turn failed, with nothing broken. {own}" + (f". {_REPLY}" if tool else "")
    return None


_SERVER = "server 'server' "
_ARGUMENTS_OR_SERVICE = (
    "If it rejects those arguments, give others in `tool`. Otherwise point the tool at ${service} in `env`, or name "
    "its host in `service`"
)
_REPLY = "If the tool needs another answer from the service, give that as `service: {reply: ...}`"
