"""Says why an agent file does not fit its agent, from the history of one plain turn."""

from lab.agents.agent_file.model import Description, Tool
from lab.history.facts import Call
from lab.history.history import History
from lab.history.kinds import WAITING
from lab.verdicts.results import RunResult

_MOST_CHARS = 400
_NO_MODEL = "If it has a variable of its own for the provider's URL, set that to ${provider} in `env`"
_NO_EFFECT = (
    "If it rejects those arguments, give others under `tool`. Otherwise point the tool at ${service} in `env`, "
    "or name its host under `service`"
)
_OTHER_REPLY = "If the tool needs another answer from the service, give that as `service: {reply: ...}`"


def misfit(description: Description, result: RunResult, history: History, logged: str) -> str | None:
    """Return what went wrong, in the agent's own words, and what to look at. `logged` is the end of its log."""
    if not (sentences := _sentences(description, result, history, logged)):
        return None
    refused = [each for each in result.refused[-3:] if each not in sentences[0]]
    return ". ".join(each.rstrip(". ") for each in [*sentences, *refused] if each)


def _sentences(description: Description, result: RunResult, history: History, logged: str) -> list[str]:
    turns, tool = [call for call in history.calls if call.is_turn], description.tool
    if history.obstacles or not turns:
        reason = history.obstacles[0].reason if history.obstacles else result.reasons[0]
        if history.servers and not history.servers[0].ready_seq:
            return [f"the agent does not start: it {reason.removeprefix(f'server {history.servers[0].server!r} ')}"]
        return [reason]
    last, answer = turns[-1], _answer_to(history, turns[-1], logged)
    if not history.requests:
        return ["the agent never called the model", answer, "" if last.outcome == "fail" else _NO_MODEL]
    if tool and not history.requests_of("main"):
        return [f"the agent offers the model no tool {tool.name!r}: it offers none"]
    if tool and not history.effects and history.tool_calls:
        return _no_effect(tool, history, last, answer)
    if last.ending != "finished" or (tool and not history.effects):
        return ["the agent's first turn failed, with nothing broken", answer, _OTHER_REPLY if history.effects else ""]
    return []


def _no_effect(tool: Tool, history: History, last: Call, answer: str) -> list[str]:
    arguments = history.tool_calls[0].arguments.replace("${effect.first}", "${n}")
    said = f"the model called {tool.name} with {arguments}, and no request reached the service"
    if results := [each.text for each in history.prompt_messages if each.result_of]:
        return [said, f"The agent told the model: {_one_line(results[-1])}", _NO_EFFECT]
    if last.ending == "finished" and not any(each.status == WAITING for each in history.statuses):
        return [said, answer, "If that asks for approval, `waiting` must match it, and `approve` must give it"]
    return [said, answer, _NO_EFFECT]


def _answer_to(history: History, turn: Call, logged: str) -> str:
    if not turn.ending:
        return f"Its answer to `{turn.op}` never ended. Its log ends: {logged}"
    texts = (f"{each.channel} {each.text}" for each in history.pieces if each.call == turn.seq)
    words = _one_line(f"{turn.status or ''} {turn.answer or ' '.join(texts) or 'with nothing'}")
    has_more = turn.outcome == "unknown" and logged not in words and logged[:100] not in words
    return f"It answered `{turn.op}`: {words}" + (f". Its log ends: {logged}" if has_more else "")


def _one_line(text: str) -> str:
    return " ".join(text.replace("${effect.first}", "${n}").split())[:_MOST_CHARS]
