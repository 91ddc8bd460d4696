"""What each step does. Every handler takes the turn and the step."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from lab.conductor.steps import calls, checks, disk, idling, links, order, processes, requests, sockets, structure
from lab.conductor.turn import Turn
from lab.schedule import steps

HANDLERS: Mapping[type[steps.Step], Callable[[Turn, Any], Awaitable[None]]] = {
    steps.ApiStep: calls.command,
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
    steps.Disk: disk.disk,
    steps.Reach: order.reach,
    steps.Release: order.release,
    steps.Join: order.join,
    steps.Wait: order.wait,
    steps.Settle: order.settle,
    steps.Expect: checks.expect,
    steps.Layers: structure.layers,
    steps.Standalone: structure.standalone,
    steps.Routes: structure.routes,
    steps.CompareApi: structure.compare_api,
}
