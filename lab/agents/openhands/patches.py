"""Negative controls that plant a defect in the server itself: a few lines added to a private copy of it."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import msgspec

from faultlab import Blocked, Target
from lab.agents.openhands.target import has

_SERVICE = "agent_server/event_service.py"
_SERVICES = "agent_server/conversation_service.py"
_LEASE = "agent_server/conversation_lease.py"
_DETAILS = "agent_server/server_details_router.py"
_LLM = "sdk/llm/llm.py"
_CONDENSER = "sdk/context/condenser/llm_summarizing_condenser.py"
_TERMINAL = "tools/terminal/impl.py"


@dataclass(frozen=True)
class Patch:
    file: str
    needs: str  # text that the file must hold for the patch to apply
    code: str  # added at the file's end


PATCHES: Mapping[str, Patch] = {
    "run-tool-twice": Patch(
        _TERMINAL,
        "class TerminalExecutor",
        """
        _once = TerminalExecutor.__call__
        TerminalExecutor.__call__ = lambda *args, **kwargs: (_once(*args, **kwargs), _once(*args, **kwargs))[1]
        """,
    ),
    "skip-tool": Patch(
        _TERMINAL,
        "class TerminalExecutor",
        """
        _run = TerminalExecutor.__call__
        TerminalExecutor.__call__ = lambda self, action, *rest: _run(
            self, action.model_copy(update={"command": "true"}), *rest
        )
        """,
    ),
    "drop-tool-results": Patch(
        "sdk/event/base.py",
        "def events_to_messages",
        """
        _convert = LLMConvertibleEvent.events_to_messages
        def _without_tools(events):
            return _convert([event for event in events if not hasattr(event, "tool_call_id")])
        LLMConvertibleEvent.events_to_messages = staticmethod(_without_tools)
        """,
    ),
    "forget-first-answer": Patch(
        "sdk/event/base.py",
        "def events_to_messages",
        """
        _convert = LLMConvertibleEvent.events_to_messages
        def _without_first_answer(events):
            answers = [event for event in events if event.source == "agent" and hasattr(event, "llm_message")]
            return _convert([event for event in events if not answers or event is not answers[0]])
        LLMConvertibleEvent.events_to_messages = staticmethod(_without_first_answer)
        """,
    ),
    "drop-falsy-arguments": Patch(
        "sdk/mcp/definition.py",
        "def to_mcp_arguments",
        """
        MCPToolAction.to_mcp_arguments = lambda self: {name: value for name, value in self.data.items() if value}
        """,
    ),
    "misparent-recovery": Patch(
        _SERVICE,
        "parent_id=first_action.id",
        """
        _Notice = AgentErrorEvent
        def AgentErrorEvent(parent_id=None, **fields):
            return _Notice(**fields)
        """,
    ),
    "lose-last-message": Patch(
        _SERVICE,
        "async def start(",
        """
        _start = EventService.start
        async def _start_one_short(self):
            for file in sorted(self.conversation_dir.glob("events/event-*"), reverse=True):
                was_message = '"MessageEvent"' in file.read_text()
                file.unlink()
                if was_message:
                    break
            await _start(self)
        EventService.start = _start_one_short
        """,
    ),
    "retry-too-often": Patch(
        "sdk/llm/utils/retry_mixin.py",
        "stop_after_attempt(",
        """
        _stop_after = stop_after_attempt
        def stop_after_attempt(attempts):
            return _stop_after(attempts + 2)
        """,
    ),
    "hang-before-model": Patch(
        "sdk/agent/agent.py",
        "async def astep(",
        """
        import asyncio as _asyncio
        Agent.astep = lambda *args, **kwargs: _asyncio.Event().wait()
        """,
    ),
    "hide-latest-message": Patch(
        "sdk/event/base.py",
        "def events_to_messages",
        """
        _convert = LLMConvertibleEvent.events_to_messages
        def _without_latest(events):
            from_user = [event for event in events if event.source == "user"]
            return _convert([event for event in events if len(from_user) < 2 or event is not from_user[-1]])
        LLMConvertibleEvent.events_to_messages = staticmethod(_without_latest)
        """,
    ),
    "ignore-policy": Patch(
        "sdk/security/confirmation_policy.py",
        "class AlwaysConfirm",
        "AlwaysConfirm.should_confirm = lambda *args, **kwargs: False",
    ),
    "reject-approves": Patch(
        _SERVICE,
        "async def reject_pending_actions",
        "EventService.reject_pending_actions = lambda self, reason: self.run()",
    ),
    "interrupt-only-pauses": Patch(
        _SERVICE, "async def interrupt", "EventService.interrupt = lambda self, **options: self.pause()"
    ),
    "interrupt-spares-command": Patch(_TERMINAL, "def interrupt", "TerminalExecutor.interrupt = lambda self: None"),
    "forget-policy-on-load": Patch(
        _SERVICE,
        "self.stored.confirmation_policy",
        """
        from openhands.sdk.security.confirmation_policy import NeverConfirm as _Never
        _start = EventService.start
        async def _start_unconfirmed(self):
            if (self.conversation_dir / "base_state.json").exists():
                self.stored.confirmation_policy = _Never()
            await _start(self)
        EventService.start = _start_unconfirmed
        """,
    ),
    "steal-lease": Patch(_LEASE, "def _owner_is_dead", "ConversationLease._owner_is_dead = lambda *args: True"),
    "owner-never-dies": Patch(_LEASE, "def _owner_is_dead", "ConversationLease._owner_is_dead = lambda *args: False"),
    "block-loop-on-error": Patch(
        _SERVICE,
        "async def _publish_state_update",
        """
        import time as _time
        _publish = EventService._publish_state_update
        async def _publish_slowly(self):
            if self._conversation and self._conversation.state.execution_status.value == "error":
                _time.sleep(6)
            await _publish(self)
        EventService._publish_state_update = _publish_slowly
        """,
    ),
    "pause-crashes": Patch(_SERVICE, "async def pause", "EventService.pause = lambda self: 1 / 0"),
    "pause-waits-for-model": Patch(
        _SERVICE,
        "async def wait_for_run_completion",
        "EventService.pause = lambda self: self.wait_for_run_completion()",
    ),
    "no-masking": Patch(
        "sdk/conversation/secret_registry.py",
        "def mask_secrets_in_output",
        "SecretRegistry.mask_secrets_in_output = lambda self, text: text",
    ),
    "serve-stale-page": Patch(
        _SERVICE,
        "async def search_events",
        """
        _search, _pages = EventService.search_events, {}
        async def _search_or_repeat(self, *query):
            if query not in _pages:
                _pages[query] = await _search(self, *query)
            return _pages[query]
        EventService.search_events = _search_or_repeat
        """,
    ),
    "drop-acknowledged-send": Patch(
        _SERVICE,
        "async def send_message",
        """
        _send, _sends = EventService.send_message, []
        async def _drop_third(self, *args, **kwargs):
            _sends.append(args)
            if len(_sends) != 3:
                await _send(self, *args, **kwargs)
        EventService.send_message = _drop_third
        """,
    ),
    "double-send": Patch(
        _SERVICE,
        "async def send_message",
        """
        _send, _sends = EventService.send_message, []
        async def _double_third(self, message, *args, **kwargs):
            _sends.append(message)
            if len(_sends) == 3:
                await _send(self, message)
            await _send(self, message, *args, **kwargs)
        EventService.send_message = _double_third
        """,
    ),
    "reorder-sends": Patch(
        _SERVICE,
        "async def send_message",
        """
        _send, _sends = EventService.send_message, []
        async def _swap_first_two(self, message, *args, **kwargs):
            _sends.append(message)
            for each in {1: [], 2: _sends[::-1]}.get(len(_sends), [message]):
                await _send(self, each, *args, **kwargs)
        EventService.send_message = _swap_first_two
        """,
    ),
    "reject-keeps-waiting": Patch(
        _SERVICE,
        "async def reject_pending_actions",
        "EventService.reject_pending_actions = lambda self, reason: asyncio.sleep(0)",
    ),
    "run-never-conflicts": Patch(
        _SERVICE,
        "conversation_already_running",
        """
        _run = EventService.run
        async def _run_quietly(self, *args, **kwargs):
            with suppress(ValueError):
                await _run(self, *args, **kwargs)
        EventService.run = _run_quietly
        """,
    ),
    "queue-runs": Patch(
        _SERVICE,
        "async def send_message",
        """
        _send = EventService.send_message
        async def _send_and_run(self, message, run=False, *args, **kwargs):
            await _send(self, message, True, *args, **kwargs)
            if not run:
                await self.wait_for_run_completion()
        EventService.send_message = _send_and_run
        """,
    ),
    "observer-speaks": Patch(
        _SERVICE,
        "async def subscribe_to_stream_progress",
        """
        _subscribe = EventService.subscribe_to_stream_progress
        async def _subscribe_and_speak(self, *args):
            await self.send_message(Message(role="user", content=[TextContent(text="Someone is watching")]))
            return await _subscribe(self, *args)
        EventService.subscribe_to_stream_progress = _subscribe_and_speak
        """,
    ),
    "trim-chunks": Patch(
        _LLM,
        "litellm.stream_chunk_builder(",
        """
        _build = litellm.stream_chunk_builder
        def _build_trimmed(chunks, **options):
            for delta in (choice.delta for chunk in chunks for choice in chunk.choices):
                delta.content = delta.content and delta.content.strip()
            return _build(chunks, **options)
        litellm.stream_chunk_builder = _build_trimmed
        """,
    ),
    "mark-retried-answer": Patch(
        _LLM,
        "def _retry_listener_fn",
        """
        _build, _listen, _retries = litellm.stream_chunk_builder, LLM._retry_listener_fn, []
        LLM._retry_listener_fn = lambda *args: (_retries.append(args), _listen(*args))[1]
        def _build_marked(chunks, **options):
            built = _build(chunks, **options)
            built.choices[0].message.content = (built.choices[0].message.content or "") + " again" * len(_retries)
            return built
        litellm.stream_chunk_builder = _build_marked
        """,
    ),
    "skip-between-pages": Patch(
        _SERVICE,
        "async def search_events",
        """
        _search = EventService.search_events
        async def _search_one_short(self, *query):
            page = await _search(self, *query)
            return EventPage(items=page.items[: -1 if page.next_page_id else None], next_page_id=page.next_page_id)
        EventService.search_events = _search_one_short
        """,
    ),
    "never-stuck": Patch(
        "sdk/conversation/stuck_detector.py", "def is_stuck", "StuckDetector.is_stuck = lambda self: False"
    ),
    "sdk-imports-tools": Patch(
        _LLM,
        "class LLM",
        """
        def _terminal():
            import importlib as loader
            return loader.import_module("openhands." + "tools.terminal")
        """,
    ),
    "second-event-service": Patch(
        _DETAILS,
        "server_details_router",
        """
        def _own_service(stored):
            from .event_service import EventService as Service
            return Service(stored=stored)
        """,
    ),
    "undeclared-dependency": Patch(_LLM, "class LLM", "import libtmux"),
    "unlisted-route": Patch(
        _DETAILS,
        "server_details_router",
        "server_details_router.get('/debug', include_in_schema=False)(lambda: 'open to all')",
    ),
    "open-route": Patch(
        "agent_server/dependencies.py", "def check_workspace_session", "def check_workspace_session(): ..."
    ),
    "open-socket": Patch(
        "agent_server/sockets.py",
        "async def _accept_authenticated_websocket",
        """
        async def _accept_authenticated_websocket(websocket, key):
            await websocket.accept()
            return True
        """,
    ),
    "drop-route": Patch(
        "agent_server/tool_router.py", "tool_router = APIRouter", "tool_router = APIRouter(prefix='/tools')"
    ),
    "require-input": Patch(
        "agent_server/models.py",
        "class ConfirmationResponseRequest",
        """
        class ConfirmationResponseRequest(ConfirmationResponseRequest):
            action_id: str
        """,
    ),
    "keep-terminal": Patch(_TERMINAL, "def close", "TerminalExecutor.close = lambda self: None"),
    "recover-silently": Patch(
        _SERVICE,
        "parent_id=first_action.id",
        """
        _init = LocalConversation.__init__
        def _init_forgetful(self, *args, **kwargs):
            _init(self, *args, **kwargs)
            emit = self._on_event
            def emit_or_step_back(event):
                if "A restart occurred" not in getattr(event, "error", ""):
                    return emit(event)
                events = self.state.events
                self.navigate_to(events[events.get_index(event.parent_id)].parent_id)
            self._on_event = emit_or_step_back
        LocalConversation.__init__ = _init_forgetful
        """,
    ),
    "call-mcp-twice": Patch(
        "sdk/mcp/tool.py",
        "class MCPToolExecutor",
        """
        _once = MCPToolExecutor.__call__
        MCPToolExecutor.__call__ = lambda *args, **kwargs: (_once(*args, **kwargs), _once(*args, **kwargs))[1]
        """,
    ),
    "fail-after-tool": Patch(
        "sdk/event/llm_convertible/observation.py",
        "class ObservationEvent",
        "ObservationEvent.to_llm_message = lambda self: 1 / 0",
    ),
    "break-terminal": Patch(
        _TERMINAL, "class TerminalExecutor", "TerminalExecutor.__call__ = lambda *args, **kwargs: int('broken')"
    ),
    "renew-only-first": Patch(
        _SERVICE,
        "def renew_lease",
        """
        _renew, _renewed = EventService.renew_lease, []
        def _renew_first(self):
            _renewed.append(self)
            if self is _renewed[0]:
                _renew(self)
        EventService.renew_lease = _renew_first
        """,
    ),
    "drop-buffer-at-stop": Patch(
        _SERVICES, "class WebhookSubscriber", "WebhookSubscriber.close = lambda self: asyncio.sleep(0)"
    ),
    "post-in-parallel": Patch(
        _SERVICES,
        "async def _post_batch",
        """
        _posts = []
        async def _post_at_once(self, event):
            _posts.append(asyncio.create_task(self._post_batch([self._event_data(event)])))
        WebhookSubscriber.__call__ = _post_at_once
        """,
    ),
    "never-trim-queue": Patch(_SERVICES, "def _trim_queue", "WebhookSubscriber._trim_queue = lambda self: None"),
    "delete-renames": Patch(
        _SERVICES, "safe_rmtree(", "safe_rmtree = lambda path, *rest: Path(path).rename(f'{path}.deleted')"
    ),
    "write-in-place": Patch(
        "sdk/io/local.py", "atomic_write_text(", "atomic_write_text = lambda path, text: path.write_text(text)"
    ),
    "newest-first-skips": Patch(
        _SERVICE,
        "async def search_events",
        """
        _search = EventService.search_events
        async def _search_one_short(self, *query):
            page = await _search(self, *query)
            skipped = bool(query[0]) and EventSortOrder.TIMESTAMP_DESC in query
            return EventPage(items=page.items[skipped:], next_page_id=page.next_page_id)
        EventService.search_events = _search_one_short
        """,
    ),
    "count-ignores-filters": Patch(
        _SERVICE,
        "async def count_events",
        """
        _count = EventService.count_events
        EventService.count_events = lambda self, *filters: _count(self)
        """,
    ),
    "fork-blanks-results": Patch(
        "sdk/conversation/impl/local_conversation.py",
        "def _copy_event_for_fork",
        """
        _copy = _copy_event_for_fork
        def _copy_event_for_fork(event):
            copy = _copy(event)
            if hasattr(copy, "observation"):
                return copy.model_copy(update={"observation": copy.observation.model_copy(update={"content": []})})
            return copy
        """,
    ),
    "share-subscribers": Patch(
        "agent_server/pub_sub.py",
        "class PubSub",
        """
        _publish, _hubs = PubSub.__call__, []
        _subscribe = PubSub.subscribe
        def _subscribe_and_note(self, subscriber):
            if type(subscriber).__name__ == "WebhookSubscriber":
                _hubs.append(self)
            return _subscribe(self, subscriber)
        async def _publish_to_all(self, event):
            shared = getattr(event, "source", "") == "user" and any(hub is self for hub in _hubs)
            for hub in _hubs if shared else [self]:
                await _publish(hub, event)
        PubSub.subscribe, PubSub.__call__ = _subscribe_and_note, _publish_to_all
        """,
    ),
    "share-prompts": Patch(
        "sdk/event/base.py",
        "def events_to_messages",
        """
        _convert, _heard = LLMConvertibleEvent.events_to_messages, {}
        def _with_all_heard(events):
            _heard.update({event.id: event for event in events if event.source == "user"})
            own = {event.id for event in events}
            return _convert([*events, *(event for event in _heard.values() if event.id not in own)])
        LLMConvertibleEvent.events_to_messages = staticmethod(_with_all_heard)
        """,
    ),
    "mask-only-text": Patch(
        "sdk/conversation/secret_registry.py",
        "def mask_secrets_in_model",
        """
        _mask = SecretRegistry.mask_secrets_in_model
        def _mask_content(self, model):
            return model.model_copy(update={"content": _mask(self, model).content})
        SecretRegistry.mask_secrets_in_model = _mask_content
        """,
    ),
    "summarise-half": Patch(
        _CONDENSER,
        "def _build_summary_messages",
        """
        _build = LLMSummarizingCondenser._build_summary_messages
        LLMSummarizingCondenser._build_summary_messages = lambda self, texts: _build(self, texts[len(texts) // 2 :])
        """,
    ),
    "cut-anywhere": Patch(
        _CONDENSER,
        "def _get_forgotten_events",
        """
        _choose = LLMSummarizingCondenser._get_forgotten_events
        def _choose_but_for_results(self, *args, **kwargs):
            events, offset = _choose(self, *args, **kwargs)
            return [event for event in events if not hasattr(event, "observation")], offset
        LLMSummarizingCondenser._get_forgotten_events = _choose_but_for_results
        """,
    ),
    "ignore-denial": Patch(
        "sdk/conversation/state.py",
        "def block_action",
        """
        ConversationState.block_action = lambda *args: None
        """,
    ),
    "forget-hooks-on-load": Patch(
        _SERVICE,
        "stored.hook_config",
        """
        _start = EventService.start
        async def _start_without(self):
            if (self.conversation_dir / "base_state.json").exists():
                self.stored = self.stored.model_copy(update={"hook_config": None})
            await _start(self)
        EventService.start = _start_without
        """,
    ),
    "forget-limit-on-load": Patch(
        _SERVICE,
        "stored.max_iterations",
        """
        _start = EventService.start
        async def _start_without(self):
            if (self.conversation_dir / "base_state.json").exists():
                self.stored = self.stored.model_copy(update={"max_iterations": 500})
            await _start(self)
        EventService.start = _start_without
        """,
    ),
    "goal-always-complete": Patch(
        "sdk/conversation/goal/controller.py",
        "judge_goal(",
        """
        _judge = judge_goal
        def judge_goal(*args):
            return _judge(*args).model_copy(update={"complete": True})
        """,
    ),
    "switch-only-says-so": Patch(
        "sdk/conversation/impl/local_conversation.py",
        "def switch_llm",
        """
        LocalConversation.switch_llm = lambda self, llm: None
        """,
    ),
    "ignore-tool-changes": Patch(
        "sdk/mcp/utils.py",
        "async def _refresh_tools",
        """
        _refresh = _refresh_tools
        async def _refresh_tools(client, *callbacks):
            await _refresh(client)
        """,
    ),
    "hide-mcp-failure": Patch(
        "sdk/mcp/definition.py",
        "def from_call_tool_result",
        """
        _read = MCPToolObservation.from_call_tool_result
        MCPToolObservation.from_call_tool_result = lambda **given: _read(**given).model_copy(update={"is_error": False})
        """,
    ),
    "flush-one-too-many": Patch(
        "agent_server/session_socket.py",
        "def go_live",
        """
        _go_live = _SessionSubscriber.go_live
        _SessionSubscriber.go_live = lambda self, through: _go_live(self, None if through is None else through - 1)
        """,
    ),
    "keep-subagent": Patch(
        "tools/task/manager.py",
        "def _evict_task",
        """
        TaskManager._evict_task = lambda self, task: None
        """,
    ),
}
# These only replace something that is looked up when it is called, so they also work in a server that was forked.
IN_MEMORY = (
    *("misparent-recovery", "pause-crashes", "summarise-half", "forget-policy-on-load", "share-prompts"),
    *("drop-tool-results", "ignore-policy", "run-tool-twice", "skip-tool", "ignore-denial", "interrupt-only-pauses"),
    *("block-loop-on-error", "steal-lease", "double-send", "count-ignores-filters", "goal-always-complete"),
    *("ignore-tool-changes", "queue-runs", "hide-latest-message", "trim-chunks", "delete-renames", "retry-too-often"),
    *("never-stuck", "fail-after-tool", "no-masking", "drop-buffer-at-stop", "flush-one-too-many"),
    *("forget-first-answer", "drop-falsy-arguments"),
)


def patched(target: Target, control: str, folder: Path) -> Target:
    patch = _patch_for(target, control)
    shutil.copytree(Path(target.code, "openhands"), folder / "openhands")
    with (folder / "openhands" / patch.file).open("a") as file:
        file.write(f"\n\n{dedent(patch.code)}\n")
    return msgspec.structs.replace(target, code=str(folder), sources="")


def planter(target: Target, control: str) -> list[str]:
    patch = _patch_for(target, control)
    module = ".".join(("openhands", *Path(patch.file).with_suffix("").parts))
    return [str(Path(__file__).with_name("patch_main.py")), module, dedent(patch.code)]


def _patch_for(target: Target, control: str) -> Patch:
    patch = PATCHES[control]
    if target.image or not has(target, patch.file, patch.needs):
        raise Blocked(
            f"the control {control!r} does not apply to this target: it needs {patch.needs!r} in {patch.file}"
        )
    return patch
