"""The graphs that Aegra hosts for us: LangChain's own agent with one shell. It runs inside the target."""

import os

import faultlab_shell
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.runnables import RunnableConfig
from langchain_openai import ChatOpenAI


async def shell(command: str, config: RunnableConfig) -> str:
    """Run a shell command."""
    return str(await faultlab_shell.run(command, config["configurable"]["workspace"]))


model = ChatOpenAI(
    model="main", base_url=os.environ["LAB_URL"], api_key=os.environ["LAB_KEY"], max_retries=0, streaming=True
)
plain = create_agent(model, [shell])
confirming = create_agent(model, [shell], middleware=[HumanInTheLoopMiddleware({"shell": True})])
