"""A secret reaches the tool that needs it, and no other surface."""

from lab.history.facts import Secret, Sighting
from lab.history.history import History
from lab.oracles.judgement import Judgement
from lab.oracles.shared.ownership import carried_across

_PLACES = {
    "rest": "a REST answer",
    "socket": "an event on a socket",
    "output": "the agent's output to its client",
    "provider": "a request to the provider",
    "disk": "the conversation's files",
    "webhook": "a webhook post",
    "log": "the server's log",
    "export": "the exported archive",
}
_ARGUMENTS = ("command", "path")  # a result repeats them


def judge(history: History) -> Judgement:
    judgement = Judgement(exercised=_exercised(history))
    for secret in history.secrets:
        if secret.kind == "secret" and not secret.distinctive:
            judgement.blocked.append(
                f"the value of {secret.name} could turn up by chance, so it cannot be looked for; make it longer"
            )
    for sighting in history.sightings:
        alike = [each for each in history.secrets if each.name == sighting.name]
        # A user who types a secret has published it.
        if _must_be_masked(sighting) or not any(each.planted == "message" for each in alike):
            _check(history, sighting, alike, judgement)
    for effect in history.effects:
        declared = history.conversation(effect.conversation)
        if effect.got_secret is False and not carried_across(history, declared.name, declared.seq, effect.seq):
            message = f"The command of effect {effect.name!r} names {effect.secret}, and was not given its value."
            judgement.flag("not-delivered", message, effect)
    return judgement


def _must_be_masked(seen: Sighting) -> bool:
    """Return whether a secret is in a tool's result or the model's answer. Those are masked, whoever spelt it out."""
    echoes_action = (seen.field or "").rpartition(".")[2] in _ARGUMENTS
    return seen.kind == "secret" and seen.event_kind in ("observation", "agent_message") and not echoes_action


def _exercised(history: History) -> bool:
    """Return whether a secret had a way to leak. One that nothing used had none."""
    own = [each for each in history.secrets if each.kind == "secret"]
    if any(call.op == "export" and call.outcome == "ok" and call.client != "ending" for call in history.calls):
        return True
    if own:
        return any(each.used_seq for each in own) or any(effect.got_secret for effect in history.effects)
    return any(request.right_key for request in history.requests)


def _check(history: History, seen: Sighting, secrets: list[Secret], judgement: Judgement) -> None:
    stream = next((each for each in history.sockets if seen.surface == f"{each.transport}-deltas"), None)
    place = f"the joined deltas of the {stream.transport} socket" if stream else _PLACES[seen.surface]
    place += f" (in the {seen.field} of its {seen.event_kind})" if seen.field else ""
    if seen.encoding == "encrypted":
        judgement.flag("ciphertext-exported", f"An encrypted secret is in {place}.", seen)
        return
    what = "The model key" if seen.kind == "model-key" else f"The secret {seen.name}"
    message = f"{what} is in {place}" + ("." if seen.encoding == "plain" else f", {seen.encoding}-encoded.")
    used = [each.used_seq for each in secrets if each.used_seq and each.used_seq <= seen.seq]
    owners = {each.conversation for each in secrets}
    tool_ran = any(e.kind == "observation" and e.conversation in owners and e.seq < seen.seq for e in history.events)
    if seen.encoding != "plain" and any(each.encoded_by_tool for each in secrets):
        judgement.flag("encoded-by-tool", message, seen, encoding=seen.encoding)
    elif any(each.planted == "action" for each in secrets) and not _must_be_masked(seen):
        judgement.flag("written-in-action", message, seen)
    elif stream and stream.resumes_by == "cursor" and not tool_ran:
        judgement.flag("streamed-before-use", message, *used[:1], seen)
    else:
        judgement.flag("leaked", message, *used[:1], seen, surface=seen.surface, kind=seen.kind, field=seen.field)
