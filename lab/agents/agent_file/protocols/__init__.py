"""The protocols in which a client sends the whole conversation, and gets one turn's events."""

from collections.abc import Mapping

from lab.agents.agent_file.protocols.ag_ui import AgUiClient
from lab.agents.agent_file.protocols.ai_sdk import AiSdkClient
from lab.agents.agent_file.protocols.client import Client

PROTOCOLS: Mapping[str, type[Client]] = {"ag-ui": AgUiClient, "ai-sdk": AiSdkClient}
