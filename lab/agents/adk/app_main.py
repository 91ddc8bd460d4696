"""The application that ADK hosts for us: one agent with one shell. It runs inside the target, once for each policy."""

import os
from pathlib import Path

import faultlab_shell
from google.adk.agents import LlmAgent
from google.adk.apps import App, ResumabilityConfig
from google.adk.models.lite_llm import LiteLlm
from google.adk.tools import FunctionTool, ToolContext

NAME = Path(__file__).parent.name


async def shell(command: str, tool_context: ToolContext) -> str:
    """Run a shell command."""
    return str(await faultlab_shell.run(command, tool_context.state["workspace"]))


url, key = os.environ["LAB_URL"], os.environ["LAB_KEY"]
model = LiteLlm(model="openai/main", api_base=url, api_key=key, num_retries=0, max_retries=0)
root_agent = LlmAgent(name=NAME, model=model, tools=[FunctionTool(shell, require_confirmation=NAME == "confirming")])
app = App(name=NAME, root_agent=root_agent, resumability_config=ResumabilityConfig(is_resumable=True))
