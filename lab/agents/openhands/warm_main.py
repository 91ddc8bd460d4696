"""Imports as much of the server as can be shared between forks. A script for the target's own Python.

`configure` goes further, for the forks that have the lab's default settings. With `--whole` the script goes
on to import the rest, and fails if the server cannot be imported or cannot call a model.
"""

import contextlib
import gc
import importlib
import os
import pkgutil
import sys
import uuid
from typing import Any

_SERVER = "openhands.agent_server"
_OWNER = "owner_instance_id"
_LOADED_ON_FIRST_USE = (
    "openhands.tools.terminal",
    "openhands.tools.file_editor",
    "openhands.tools.preset.default",
    "openhands.tools.browser_use.impl",
    "openai.resources.chat",
    "litellm._service_logger",
    "litellm.litellm_core_utils.default_encoding",
    "litellm.responses.mcp.chat_completions_handler",
    "litellm.llms.openai.common_utils",
    "litellm.llms.openai.chat.gpt_audio_transformation",
    "litellm.llms.litellm_proxy.chat.transformation",
    "litellm.llms.vertex_ai.vertex_ai_partner_models.anthropic.transformation",
    "litellm.proxy.openai_files_endpoints.common_utils",
    "litellm.litellm_core_utils.streaming_chunk_builder_utils",
    "rich.traceback",
    "httpcore",
    "fastmcp.server",
    "anyio._core._sockets",
    "uvicorn.lifespan.on",
    "uvicorn.loops.auto",
    "uvicorn.protocols.http.auto",
    "uvicorn.protocols.websockets.wsproto_impl",
    "anyio._backends._asyncio",
)
# Their models put off building their validators.
_BUILT_ON_FIRST_USE = (
    "openhands.sdk.settings.model",
    "litellm.types.utils",
    "openai.types.chat.chat_completion",
    "openai.types.chat.chat_completion_chunk",
    "openai.types.chat.chat_completion_message",
    "openai.types.completion_usage",
)


def _try_import(name: str) -> None:
    with contextlib.suppress(Exception):
        importlib.import_module(name)


def warm() -> None:
    """Import the server, less the modules that read the configuration and so would give every fork the same storage.
    Which ones do differs by release, so reading it is made to fail for now."""
    config: Any = importlib.import_module(f"{_SERVER}.config")
    read_config, warming = config.get_default_config, True

    def guarded() -> Any:
        if warming:
            raise RuntimeError("the configuration is not known before the fork")
        return read_config()

    config.get_default_config = guarded
    for module in pkgutil.iter_modules(sys.modules[_SERVER].__path__):
        if not module.ispkg and module.name not in ("__main__", "api", "openapi"):
            _try_import(f"{_SERVER}.{module.name}")
    for name in _LOADED_ON_FIRST_USE:
        _try_import(name)
    warming = False
    for name in _BUILT_ON_FIRST_USE:
        for model in list(vars(sys.modules[name]).values()) if name in sys.modules else ():
            with contextlib.suppress(Exception):
                if model.__module__ == name:
                    model.model_rebuild()
    with contextlib.suppress(Exception):  # its patterns are compiled for the first traceback in the log
        importlib.import_module("pygments.lexers").get_lexer_by_name("python")


def configure() -> None:
    """Build the application and its routes. Its paths are relative, so each fork still has its own storage."""
    application = importlib.import_module(f"{_SERVER}.api").api
    # The service that this builds has drawn the id under which it holds leases. Each fork must be another owner.
    for each in gc.get_objects():
        if type(each).__module__ == f"{_SERVER}.conversation_service" and hasattr(each, _OWNER):
            os.register_at_fork(after_in_child=lambda service=each: setattr(service, _OWNER, uuid.uuid4().hex))
    for kind in ("http", "websocket"):
        for route in application.routes:  # newer FastAPIs finish a route when it is first matched against
            route.matches({"type": kind, "method": "GET", "path": "/api/none", "root_path": "", "headers": []})


def _call_a_model() -> None:
    """Call a model at the lab's dead end, which refuses, since the client imports much on its first call."""
    litellm: Any = importlib.import_module("litellm")
    request = {
        "model": "openai/lab",
        "messages": [{"role": "user", "content": "Hello"}],
        "tools": [{"type": "function", "function": {"name": "tool", "parameters": {"type": "object"}}}],
    }
    try:
        litellm.completion(**request, api_base=os.environ["http_proxy"], api_key="none", max_retries=0, timeout=5)
    except Exception as error:
        if "cannot import" in str(error) or "No module named" in str(error):
            sys.exit(f"its dependencies do not fit together: {error}")


if __name__ == "__main__":
    warm()
    if "--whole" in sys.argv:
        importlib.import_module(f"{_SERVER}.api")
        _call_a_model()
