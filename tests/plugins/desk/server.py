"""An agent whose tools come from an MCP server. A shell command may veto each call, and a run has a limit of steps."""

import asyncio
import json
import sys
import uuid

from aiohttp import web
from mcp import Client
from openai import AsyncOpenAI

model, routes, chats = AsyncOpenAI(), web.RouteTableDef(), {}


def log(chat, kind, text="", **more):
    chat["log"].append({"id": uuid.uuid4().hex, "kind": kind, "text": text, **more})
    return chat["log"][-1]["id"]


async def use_tool(chat, server, call):
    about = {"tool": call.function.name, "call": call.id}
    action = log(chat, "call", call.function.arguments, **about)
    if chat["guard"]:
        denied = bool(await (await asyncio.create_subprocess_shell(chat["guard"])).wait())
        log(chat, "guard", tool=call.function.name, action=action, denied=denied)
        if denied:
            log(chat, "denied", "Not allowed.", **about)
            return "Not allowed."
    result = await server.call_tool(call.function.name, json.loads(call.function.arguments))
    log(chat, "failed" if result.is_error else "result", result.content[0].text, **about)
    return result.content[0].text


@routes.put("/chats/{id}")
async def create(request):
    chats[request.match_info["id"]] = await request.json() | {"log": [], "messages": []}
    return web.json_response({})


@routes.get("/chats/{id}")
async def read(request):
    return web.json_response(chats[request.match_info["id"]]["log"])


@routes.post("/chats/{id}")
async def say(request):
    chat, text = chats[request.match_info["id"]], (await request.json())["text"]
    log(chat, "user", text)
    chat["messages"].append({"role": "user", "content": text})
    async with Client(chat["mcp"]) as server:
        for _ in range(chat["steps"]):
            chat["tools"] = (await server.list_tools()).tools
            tools = [
                {"type": "function", "function": {"name": t.name, "parameters": t.input_schema}} for t in chat["tools"]
            ]
            answer = await model.chat.completions.create(model="gpt-4o-mini", messages=chat["messages"], tools=tools)
            chat["messages"].append(reply := answer.choices[0].message)
            if not reply.tool_calls:
                log(chat, "assistant", reply.content)
                return web.json_response({"text": reply.content})
            for call in reply.tool_calls:
                result = await use_tool(chat, server, call)
                chat["messages"].append({"role": "tool", "tool_call_id": call.id, "content": result})
    log(chat, "limit", "Too many steps.")
    return web.json_response({"error": "Too many steps."})


app = web.Application()
app.add_routes(routes)
web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]))
