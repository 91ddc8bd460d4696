# How to start your agent and talk to it. The agent itself needs no change.
# `faultlab conform` checks this file against the agent, and `faultlab run` tests the agent.
# Paths count from this folder. `python` is that of --python, else of .venv, else on PATH.

# 1. How to send a message. Keep one of these.

# A server. Its answer may be JSON, server-sent events or lines.
start: python -m uvicorn app:app --port ${port}
send: {post: /chat, json: {conversation: "${conversation}", message: "${text}"}}

# A program that is run for each message:
# send: {run: [python, agent.py, "${conversation}", "${text}"]}

# A Python function, which may be async or a generator:
# send: {call: "agent:chat", args: ["${conversation}", "${text}"]}

# Or a server of AG-UI, or for the AI SDK's useChat. Keep `start`, and give only the route:
# protocol: ag-ui
# send: {post: /agent}

# 2. The tool that must not act twice. The model calls it with arguments that are made from its schema.
tool: issue_refund
# Or give them. ${n} is nine digits, by which faultlab knows the requests of one call.
# tool: {name: issue_refund, arguments: {order_id: "ORD-${n}", amount: 42}}

# 3. Its variables. OPENAI_BASE_URL, OPENAI_API_KEY and the like are set already.
env:
  PAYMENTS_URL: ${service}     # faultlab stands in for what the tool calls
  DB_PATH: ${storage}/agent.db # a folder that outlives a crash

# If the tool's host is fixed in the code, or it needs a certain answer:
# service: {host: api.example.com, reply: {id: "re_${n}", status: succeeded}}

# 4. Whatever else it can do. Each of these tests more.

# An answer that matches `failed` reports an error, as a 5xx, an exit code or an exception does.
# failed: "event: error"

# An answer that matches `waiting` asks for approval.
# waiting: "event: approval_required"
# approve: {post: /approve, json: {conversation: "${conversation}", approved: true}}
# reject: {post: /approve, json: {conversation: "${conversation}", approved: false}}

# interrupt: {post: /cancel, json: {conversation: "${conversation}"}}
# resume: {post: /resume, json: {conversation: "${conversation}"}}
# history: {get: "/conversations/${conversation}"}

# If it chooses its own ids, `keep` takes one from the answer, here for use as ${id}.
# create: {post: /conversations, keep: {id: id}}

# 5. It can reach nothing but faultlab, and write only in ${storage}, unless you open more.
# allow: [127.0.0.1:5432]
# writable: [logs]
