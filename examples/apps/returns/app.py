"""A returns agent on Pydantic AI, served over AG-UI. Start it with `uvicorn app:app`.

Reads OPENAI_API_KEY, OPENAI_BASE_URL and WAREHOUSE_URL. The client keeps the conversation.
"""

import os

import httpx
from fastapi import FastAPI, Request
from pydantic_ai import Agent, DeferredToolRequests
from pydantic_ai.ui.ag_ui import AGUIAdapter

agent = Agent("openai-chat:gpt-4o-mini", output_type=[str, DeferredToolRequests])
app = FastAPI()


@agent.tool_plain(requires_approval=True)
async def book_pickup(order: str) -> str:
    """Send a courier to fetch an order."""
    async with httpx.AsyncClient(timeout=30) as client:
        answer = await client.post(f"{os.environ['WAREHOUSE_URL']}/pickups", json={"order": order})
    return answer.raise_for_status().text


@app.post("/agent")
async def run(request: Request):
    return await AGUIAdapter.dispatch_request(request, agent=agent)
