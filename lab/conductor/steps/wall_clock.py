"""The step that makes the agent's wall clock jump."""

from lab.conductor.step_context import StepContext
from lab.errors import Blocked
from lab.history.records import FaultInjected
from lab.schedule import steps


async def jump(context: StepContext, step: steps.ClockJump) -> None:
    bench = context.bench
    for server in [context.server] if step.server else bench.servers.values():
        assert server.wall_clock
        if server.up and not server.wall_clock.is_loaded_by(each.pid for each in server.host.processes()):
            raise Blocked(
                f"`{step.source}` did not land: server {server.name!r} has not loaded the library that shifts its "
                "clock, as a statically linked program cannot"
            )
        server.wall_clock.jump(step.seconds)
        bench.clock.record(FaultInjected("clock", server.name, f"{step.seconds:+.12g} s", seconds=step.seconds))
