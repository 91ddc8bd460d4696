"""Holds one conversation through the SDK, and prints the model's last words. A script for the SDK's Python.

sdk_main.py PROVIDER_URL KEY MESSAGE
"""

import importlib
import os
import sys
from typing import Any


def converse(url: str, key: str, message: str) -> str:
    sdk: Any = importlib.import_module("openhands.sdk")
    llm = sdk.LLM(model="openai/lab", base_url=f"{url}/v1", api_key=key, num_retries=0)
    conversation = sdk.Conversation(sdk.Agent(llm=llm, tools=[]), workspace=os.getcwd(), visualizer=None)
    conversation.send_message(message)
    conversation.run()
    said = [each for each in conversation.state.events if each.source == "agent" and hasattr(each, "llm_message")]
    return "".join(part.text for each in said[-1:] for part in each.llm_message.content)


if __name__ == "__main__":
    with os.fdopen(os.dup(1), "w") as out:
        os.dup2(2, 1)
        out.write(converse(*sys.argv[1:4]))
    os._exit(0)
