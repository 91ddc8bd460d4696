"""The first run of an agent file: one plain turn, which shows whether the file fits its agent and how that works."""

import shutil
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from lab.agents.features import unfit_reply
from lab.agents.target import Target
from lab.errors import Blocked
from lab.history.kinds import Op
from lab.history.store import RunFolder
from lab.hosts.processes.launch import log_tail
from lab.hosts.scratch import scratch_folder
from lab.runner.forks import ForkServers
from lab.runner.judging import history_of
from lab.runner.misfits import misfit
from lab.schedule.catalog import Scenario
from lab.schedule.drafts import as_text
from lab.schedule.parse import parse_schedule
from lab.verdicts.results import RunResult

if TYPE_CHECKING:
    from lab.agents.agent_file.adapter import AgentFile

_NAME = "first turn"


class Say(Protocol):
    def __call__(self, doing: str, *, lasting: bool = False) -> None: ...


@dataclass(frozen=True)
class Learned:
    dialect: str
    streams: bool
    effects_are_named: bool  # its tool passes the effect's number on to the service
    lacks: Mapping[Op, str]  # why, for each operation that its file has and this target does not

    def unfit(self, scenario: Scenario) -> str | None:
        schedule = scenario.schedule
        needed = {step.verb for step in schedule.all_steps()}
        needed |= {"approve" for each in schedule.conversations.values() if each.confirm == "always"}
        lacking = (why for op, why in self.lacks.items() if op in needed)
        return next(lacking, None) or unfit_reply(schedule, lambda _: self.dialect, self.streams)


@dataclass(frozen=True)
class FirstRun:
    agent: "AgentFile"
    target: Target
    play: Callable[[Scenario, str], RunResult]  # given a file in which to note the agent's imports, or ""
    say: Say

    def learn(self, forks: ForkServers | None) -> Learned:
        """Play the turn, and start a fork server if `forks` is given. That is kept only if the turn works in it."""
        self.say("Trying one turn")
        if forks is None or forks.running(self.target):
            return self._try()
        if why := self.agent.why_no_forks(self.target):
            self._give_up(forks, why)
            return self._try()
        with scratch_folder() as scratch, ThreadPoolExecutor(1) as beside:
            (import_log := scratch / "imports").touch()
            starting = beside.submit(forks.start, self.agent, self.target, None, str(import_log))
            try:
                learned = self._try(str(import_log))
            except BaseException:
                import_log.unlink()  # the fork server then gives up
                starting.result()
                forks.forget()
                raise
            with import_log.open("a") as log:
                log.write("\nend\t\t\n")
            why = starting.result().why_none
        try:
            why = why or (None if self._try() == learned else "in a fork, it asks its model in another way")
        except Blocked as error:
            why = f"in a fork, {error}"
        if why:
            self._give_up(forks, why)
        return learned

    def _give_up(self, forks: ForkServers, why: str) -> None:
        forks.give_up(self.target, why)
        self.say(f"The agent is started afresh each time, since {why}", lasting=True)

    def _try(self, import_log: str = "") -> Learned:
        description = self.agent.description
        result = self.play(_scenario(with_a_call=bool(description.tool)), import_log)
        folder, history = RunFolder(Path(result.dir)), history_of(result)
        if reason := misfit(description, result, history, log_tail(folder.server_log("server"))):
            raise Blocked(f"{reason}. `faultlab show {folder.id}` has the whole run")
        shutil.rmtree(folder.path)
        request = history.requests_of("main")[0]
        if request.tools and not description.tool and not import_log:
            tools = ", ".join(request.tools)
            self.say(f"No tool is tested. The agent offers {tools}: name the one that acts as `tool`", lasting=True)
        named = any("${effect." in f"{each.route} {each.body} {each.key}" for each in history.effects)
        lacks = self.agent.lacks(self.target, asked=any(call.ending == "waiting" for call in history.calls))
        return Learned(request.dialect, request.streamed, named, lacks)


def _scenario(*, with_a_call: bool) -> Scenario:
    replies = [*[{"calls": [{"effect": "first"}]}] * with_a_call, {"text": ["It is ", "done."], "times": 3}]
    text = as_text({"conversations": {"main": {"replies": replies}}, "steps": [{"send": "Please see to it"}]})
    return Scenario(_NAME, text, parse_schedule(text, origin=_NAME, contracts=()))
