"""What each step does. Every handler takes the step's context and the step."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from lab.conductor.step_context import StepContext
from lab.conductor.steps import calls, checks, disk, idling, links, order, processes, requests, sockets, wall_clock
from lab.plugins import extended
from lab.schedule import steps

Handler = Callable[[StepContext, Any], Awaitable[None]]

HANDLERS: Mapping[type[steps.Step], Handler] = {
    steps.ApiStep: calls.command,
    steps.Approve: calls.approve,
    steps.Send: calls.send,
    steps.ReadHistory: calls.read_history,
    steps.Confirm: calls.confirm,
    steps.Create: calls.create,
    steps.Fork: calls.fork,
    steps.Request: requests.request,
    steps.Socket: requests.socket,
    steps.Connect: sockets.connect,
    steps.Disconnect: sockets.disconnect,
    steps.Deafen: sockets.deafen,
    steps.Inject: sockets.inject,
    steps.Cut: links.cut,
    steps.Degrade: links.degrade,
    steps.LinkStep: links.heal,
    steps.Webhook: links.webhook,
    steps.Mcp: links.mcp,
    steps.Elapse: idling.elapse,
    steps.ProcessStep: processes.control,
    steps.PowerLoss: processes.lose_power,
    steps.ClockJump: wall_clock.jump,
    steps.Disk: disk.disk,
    steps.Reach: order.reach,
    steps.Release: order.release,
    steps.Join: order.join,
    steps.Wait: order.wait,
    steps.Settle: order.settle,
    steps.Expect: checks.expect,
}


def handler_of(step: steps.Step) -> Handler:
    return HANDLERS.get(type(step)) or extended("HANDLERS")[type(step)]
