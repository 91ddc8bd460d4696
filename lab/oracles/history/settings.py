"""What was set stays in effect across a restart, a takeover, a fork and an eviction."""

from lab.history.facts import Conversation, Fact, Request, Setting, ToolList
from lab.history.history import History
from lab.history.kinds import Op
from lab.oracles.judgement import Judgement
from lab.oracles.shared.context import END, disturbance, lineage, unreadable_requests
from lab.oracles.shared.models import chosen_model, switches
from lab.oracles.shared.ownership import carried_across, creation, deposed
from lab.oracles.shared.policy import as_created, policy
from lab.oracles.shared.subagents import actor_of
from lab.oracles.shared.upsets import damage, first_unknown_write

_SETTERS: tuple[Op, ...] = ("secrets", "write")
_SAVED_FILES = ("meta", "base_state", "marker")


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for conversation in history.conversations:
        _Settings(history, conversation, judgement).check()
    return judgement


class _Settings:
    def __init__(self, history: History, conversation: Conversation, judgement: Judgement) -> None:
        self._history, self._declared, self._judgement = history, conversation, judgement
        self._name = conversation.name
        self._sockets = {socket.seq: socket for socket in history.sockets}
        # Up to here the lab knows what was set: no file of settings was damaged, and no unknown route called.
        names, spoilt = lineage(history, self._name), damage(history, self._name)
        self._intact_until = min((each.seq for each in spoilt if each.subject in _SAVED_FILES), default=END)
        self._known_until = min(self._intact_until, first_unknown_write(history, *names))

    def check(self) -> None:
        seen = set()
        for setting in self._history.settings:
            if setting.conversation == self._name and (setting.socket, setting.name) not in seen:
                seen.add((setting.socket, setting.name))
                self._check_published(setting)
        self._check_model()
        self._check_tools()
        if all(life.keeps_secrets for life in self._history.servers):
            self._check_model_key()
            self._check_secrets()
            self._check_mcp_credentials()

    def _judge(self, code: str, kept: bool, what: str, given: Fact, proof: Fact, **circumstances: str | None) -> None:
        across = carried_across(self._history, self._name, given.seq, proof.seq)
        if across and proof.seq < self._intact_until:
            self._judgement.exercised = True
            if not kept:
                fork = creation(self._history, self._name) if across == "fork" else None
                cause = fork or disturbance(self._history, self._name, given.seq, proof.seq).fact
                message = f"After {'an' if across == 'eviction' else 'a'} {across}, {self._name!r} {what}."
                self._judgement.flag(code, message, given, cause, proof, across=across, **circumstances)

    def _check_published(self, now: Setting) -> None:
        """Judge the first word on a setting from a server that has just loaded the conversation."""
        socket = self._sockets[now.socket]
        if deposed(self._history, self._name, socket.server, now.seq):
            return
        if now.name == "confirm":
            if ruling := policy(self._history, self._name, socket.seq, now.seq):
                what = f"confirms {now.value!r}, where {ruling.name!r} was acknowledged"
                kept = ruling.name == now.value
                how = {"set_by": ruling.set_by, "now": as_created(self._history, self._name, now.seq)}
                self._judge("setting-lost", kept, what, ruling.source, now, setting="confirm", **how)
        elif (before := self._before(now)) and (now.name != "secrets" or self._history.servers[-1].keeps_secrets):
            what = f"has {now.name} {now.value!r}, where it had {before.value!r}"
            how = self._how_it_was_lost(now)
            self._judge("setting-lost", before.value == now.value, what, before, now, setting=now.name, **how)

    def _how_it_was_lost(self, now: Setting) -> dict[str, str | None]:
        history, names = self._history, lineage(self._history, self._name)
        if not any(call.setting == now.name for name in names for call in history.calls_of(name, "write")):
            return {}
        first = next(each for each in history.settings if each.conversation in names and each.name == now.name)
        return {"set_by": "route", "now": "as-created" if now.value == first.value else "other"}

    def _before(self, now: Setting) -> Setting | None:
        """Return the last that was published of it elsewhere, unless a call may have changed it since."""
        sources = [(self._name, now.socket), (self._declared.forked_from, self._declared.seq)]
        for name, until in sources:
            found = [
                s for s in self._history.settings if (s.conversation, s.name) == (name, now.name) and s.seq < until
            ]
            if found:
                setters = [call for each, _ in sources if each for call in self._history.calls_of(each, *_SETTERS)]
                doubtful = any(
                    call.seq < now.seq and (call.outcome == "unknown" or call.seq > found[-1].seq) for call in setters
                )
                return None if doubtful else found[-1]
        return None

    def _check_model_key(self) -> None:
        until = min([self._known_until, *(each.seq for each in switches(self._history, self._name))])  # a new key
        requests = [each for each in self._history.requests_of(self._name) if each.seq < until]
        for request in requests:
            what = "calls the provider without its model key"
            key = "stray" if request.stray_key else "none"
            self._judge("model-key-lost", request.right_key, what, self._declared, request, key=key)
            if not request.right_key:
                return
        refused = any(request.status in (401, 403) for request in requests)
        for event in (each for each in self._history.events if each.seq < until):
            inherited = self._declared.forked_from and self._history.event(self._declared.forked_from, event.id)
            if (event.conversation, event.note) == (self._name, "credentials") and not (refused or inherited):
                self._judge(
                    "model-key-lost", False, "fails for want of its model key", self._declared, event, key="none"
                )
                return

    def _check_secrets(self) -> None:
        for effect in self._history.effects:
            if effect.conversation == self._name and effect.got_secret is not None:
                what = f"runs a command without its secret {effect.secret}"
                self._judge("secret-lost", effect.got_secret, what, self._declared, effect)

    def _check_model(self) -> None:
        for request in self._history.requests_of(self._name, "agent", "question"):
            if request.seq > self._known_until or not (chosen := chosen_model(self._history, request)):
                continue
            model, given = chosen
            across = carried_across(self._history, self._name, given.seq, request.seq)
            self._judgement.exercised |= bool(across) or given is not self._declared
            if request.model != model:
                message = f"{self._name!r} asks the model {request.model!r}, where {model!r} was acknowledged."
                how = {"across": across or "nothing", "actor": actor_of(request)}
                self._judgement.flag("wrong-model", message, given, request, **how)
                return

    def _check_tools(self) -> None:
        """Flag tools that are no longer offered. A fault of an MCP server excuses only the tools that it listed."""
        history, source = self._history, self._declared.forked_from
        listed = tuple(tool for each in history.tool_lists for tool in each.tools)
        excused_from = min((fault.seq for fault in history.faults if fault.kind == "mcp"), default=END)
        earlier = [each for each in history.requests_of(source or "") if each.seq < self._declared.seq]
        given: Request | Conversation = earlier[-1] if earlier else self._declared
        unread = unreadable_requests(history)
        for request in (each for each in history.requests_of(self._name) if each.seq not in unread):
            if request.seq > self._known_until:
                return
            lost = sorted(set(given.tools) - set(request.tools))
            lost = [tool for tool in lost if not (request.seq > excused_from and tool.endswith(listed))]
            self._judge("tools-lost", not lost, f"no longer offers the model {', '.join(lost)}", given, request)
            given = request

    def _check_mcp_credentials(self) -> None:
        first: dict[str, ToolList] = {}
        for listed in self._history.tool_lists:
            if listed.conversation == self._name and (given := first.setdefault(listed.address, listed)).credentials:
                what = "calls its MCP server without the credentials that it had"
                self._judge("secret-lost", listed.credentials == given.credentials, what, given, listed, of="mcp")
