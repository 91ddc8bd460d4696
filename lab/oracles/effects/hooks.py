"""A hook is run at each of its moments, and what it denies does not happen."""

import re
from itertools import takewhile

from lab.history.facts import Conversation, Effect, Fact, Hook, Request
from lab.history.history import History
from lab.history.kinds import HookMoment
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.runs.loops import used_all_steps
from lab.oracles.shared.context import disturbance, follows_events, lineage, own_events
from lab.oracles.shared.messages import denied_messages
from lab.oracles.shared.ownership import carried_across
from lab.oracles.shared.rests import last_requests
from lab.oracles.shared.tools import tool_call
from lab.oracles.shared.upsets import last_damage

_ANSWERS = ("agent_message", "action")


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for conversation in history.conversations:
        if not conversation.imported:
            _Hooks(history, conversation, judgement).check()
    return judgement


class _Hooks:
    def __init__(self, history: History, conversation: Conversation, judgement: Judgement) -> None:
        self._history, self._declared, self._name, self._judgement = history, conversation, conversation.name, judgement
        self._hooks = [hook for hook in history.hooks if hook.conversation == self._name]
        # A report may be what the lab damaged.
        self._log = [event for event in history.log(self._name) if event.seq > last_damage(history, self._name)]

    def check(self) -> None:
        if not (self._hooks or self._declared.hooks):
            return
        self._judgement.exercised |= any(hook.denied for hook in self._hooks)
        for effect in self._history.effects:
            if effect.conversation == self._name and effect.happened_seq and effect.via != "hook":
                self._check_effect(effect)
        self._check_messages()
        self._check_finishes()

    def _promise(self, moment: HookMoment, seq: int, tool: str | None = None) -> Fact | None:
        """Return why a hook had to run: it was declared, or it had run before, as one from a plug-in's files has."""
        declared = moment in self._declared.hooks
        if declared and (not tool or any(re.fullmatch(each, tool) for each in self._declared.guarded_tools)):
            return self._declared
        names = lineage(self._history, self._name)
        earlier = (hook for hook in self._history.hooks if hook.conversation in names and hook.seq < seq)
        return next((hook for hook in earlier if (hook.moment, hook.tool) == (moment, tool)), None)

    def _flag_skipped(self, moment: HookMoment, what: str, promise: Fact, proof: Fact) -> None:
        across = carried_across(self._history, self._name, promise.seq, proof.seq) or "nothing"
        self._judgement.flag("skipped", f"No hook was run {what}.", promise, proof, moment=moment, across=across)

    def _check_effect(self, effect: Effect) -> None:
        history, call = self._history, tool_call(self._history, effect.call_id)
        if call and call.actor == "subagent" and (promise := self._promise("action", call.seq, call.tool)):
            message = f"A sub-agent caused effect {effect.name!r} with a tool that a hook guards for its parent."
            self._judgement.flag("subagent-unguarded", message, promise, call, effect.happened_seq)
        action = next((each for each in self._log if (each.kind, each.call_id) == ("action", effect.call_id)), None)
        if not (call and action):
            return
        reports = [hook for hook in self._hooks if hook.moment == "action" and hook.action_id == action.id]
        self._judgement.exercised |= bool(reports)
        if denial := next((hook for hook in reports if hook.denied), None):
            cause = disturbance(history, self._name, call.seq, effect.seq)
            message = f"Effect {effect.name!r} happened, though a hook had denied its action."
            across = carried_across(history, self._name, call.seq, effect.seq) or "nothing"
            proof = (denial, cause.fact, effect.happened_seq)
            self._judgement.flag("denied-effect", message, *proof, across=across, after=cause.kind)
        elif not reports and (promise := self._promise("action", call.seq, call.tool)):
            self._flag_skipped("action", f"before the action of effect {effect.name!r}", promise, effect)

    def _check_messages(self) -> None:
        sends = {call.text: call for call in self._history.calls_of(self._name, "send", "queue")}
        reports = {hook.event_id for hook in self._hooks if hook.moment == "message"}
        own, checked = {event.id for event in own_events(self._history, self._name)}, False
        for event in self._log:
            if event.kind == "user_message" and event.id in own and (send := sends.get(event.text)):
                self._judgement.exercised |= checked
                if not checked and (promise := self._promise("message", send.seq)):
                    self._flag_skipped("message", f"for the message {quoted(event.text)}", promise, send)
            checked = event.id in reports or (checked and event.kind != "user_message")
        for text in denied_messages(self._history, self._name):
            for request in self._history.requests_of(self._name):
                if any(each.role == "user" and each.text == text for each in self._history.prompt_of(request)):
                    message = f"A hook denied the message {quoted(text)}, and a later request shows it to the model."
                    self._judgement.flag("denied-message-shown", message, sends.get(text), request)
                    break

    def _check_finishes(self) -> None:
        """Flag a finish that its hook denied or never saw. A message may prolong a run, so only its end is judged."""
        history, name = self._history, self._name
        for request, ends, rest in last_requests(history, name):
            hooks = self._hooks_after(request, rest.seq) if ends and ends[-1].status == "finished" else None
            if hooks is None:
                continue
            reports = [hook for hook in hooks if hook.moment == "done"]
            self._judgement.exercised |= bool(reports)
            if any(hook.moment == "message" and hook.denied for hook in hooks):
                continue  # that ends a run with no answer
            if reports and reports[-1].denied:
                message = f"A hook would not let {name!r} finish, and it finished with no further request."
                self._judgement.flag("finished-anyway", message, reports[-1], ends[-1])
            elif not reports and (promise := self._promise("done", request.seq)):
                if used_all_steps(history, name, rest.seq):
                    message = f"{name!r} says that it finished. It reached its limit of steps, and no hook was asked."
                    self._judgement.flag("finished-by-limit", message, promise, request, ends[-1])
                else:
                    self._flag_skipped("done", f"when {name!r} finished", promise, ends[-1])

    def _hooks_after(self, request: Request, rest: int) -> list[Hook] | None:
        """Return the reports that follow the answer to a run's last request, or None if the lab cannot place them."""
        if follows_events(self._history):
            # A report may reach the lab after the next request has, but never after that request's answer.
            said = (e.seq for e in own_events(self._history, self._name) if e.kind in _ANSWERS and e.seq < rest)
            since = max([request.seq, *said])
            return [hook for hook in self._hooks if since < hook.seq < rest]
        calls = [call.call_id for call in self._history.tool_calls if call.request == request.seq]
        answer = ("action", calls[-1]) if calls else ("agent_message", request.text)
        places = [n for n, each in enumerate(self._log) if (each.kind, each.call_id or each.text) == answer]
        read = self._history.last_read(self._name)
        if len(places) != 1 or not (read and read.seq > rest):
            return None
        after = {each.id for each in takewhile(lambda each: each.kind not in _ANSWERS, self._log[places[0] + 1 :])}
        return [hook for hook in self._hooks if hook.event_id in after and hook.moment == "done"]
