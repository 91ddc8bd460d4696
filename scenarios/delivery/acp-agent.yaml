format: 1
about: The server hands each message to an agent that speaks ACP, once and in order. A new message cuts the turn short.
exercises: [EXPECT-001]
conversations:
  main:
    tools: []
    files: &files
      agent.py: |
        # The least agent that speaks ACP: it shows the lab's model what it has been told, and passes on the answer.
        import http.client, json, socket, sys, threading, urllib.parse

        provider, told, asking = urllib.parse.urlsplit(sys.argv[1]), [], []
        chosen = {"modelId": "acp"}

        def say(**message):
            sys.stdout.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")

        def update(**fields):
            say(method="session/update", params={"sessionId": "only", "update": fields})

        def prompt(request, model):
            try:
                text = json.load(model.getresponse())["choices"][0]["message"]["content"]
            except (OSError, ValueError, http.client.HTTPException):
                return say(id=request["id"], result={"stopReason": "cancelled"})
            update(sessionUpdate="agent_message_chunk", content={"type": "text", "text": text})
            update(sessionUpdate="usage_update", used=1, size=100)
            say(id=request["id"], result={"stopReason": "end_turn"})

        for request in map(json.loads, sys.stdin):
            if request["method"] == "session/prompt" and request["params"]["prompt"][0]["text"] == "Fail":
                say(id=request["id"], error={"code": -32602, "message": "It cannot be done."})
            elif request["method"] == "session/prompt":
                told.append({"role": "user", "content": request["params"]["prompt"][0]["text"]})
                model = http.client.HTTPConnection(provider.netloc)
                model.request("POST", provider.path + "/v1/chat/completions", json.dumps({"model": chosen["modelId"], "messages": told}))
                asking[:] = [model.sock]
                threading.Thread(target=prompt, args=(request, model), daemon=True).start()
            elif request["method"] == "session/cancel":
                asking[0].shutdown(socket.SHUT_RDWR)
            elif "id" in request:
                chosen.update(request["params"] if request["method"] == "session/set_model" else {})
                say(id=request["id"], result={"protocolVersion": 1, "sessionId": "only"})
    with: &acp
      max_iterations: 3
      # /proc/self/exe is the server's own Python.
      agent: {kind: ACPAgent, llm: null, tools: null, acp_command: [/proc/self/exe, -u, "${workspace}/agent.py", "${provider}"]}
    replies:
      - text: One.
      - text: Two.
      - {text: Too late., hold: thinking}
      - {text: Four., hold: asked-again}
  later: {create: later, tools: [], with: *acp}
  limited: {tools: [], files: *files, with: {<<: *acp, max_iterations: 1}}
  failing: {tools: [], files: *files, with: *acp}
  hooked:
    tools: []
    files: *files
    with: {<<: *acp, hook_config: {stop: [{hooks: [{command: "test -e linted || { touch linted; echo Run the linter >&2; exit 2; }"}]}]}}
  stopped:
    tools: []
    files: *files
    with: *acp
    replies: [{text: Cut off., hold: interrupting}, {text: Whole., hold: pausing}, {text: Next.}]
steps:
  - queue: First
  - send: Second
  - settle
  - expect: {status: finished, sql: FROM requests, rows: 2}
  - send: Third
  - reach: thinking
  - send: Fourth
  - {expect: {sql: FROM requests, rows: 4}, eventually: true, within: 20s}
  - reach: asked-again
  - release: asked-again
  - release: thinking
  - settle
  - expect: {status: finished, sql: FROM requests, rows: 4}
  - {request: "GET /api/conversations/${conversation}/agent_final_response", answer: {response: Four.}}
  - &nothing_in_flight
    request: GET /api/conversations/${conversation}
    answer: {agent_state: {acp_session_id: only, acp_inflight_prompt_user_message_id: null, acp_supersede_inflight_prompt: null}}
  - create: later
  - {request: "POST /api/conversations/${conversation}/switch_acp_model", conversation: later, body: {model: other}, status: 200}
  - {request: "GET /api/conversations/${conversation}", conversation: later, answer: {current_model_id: other}}
  # A live agent switches its model, and keeps its session.
  - {request: "POST /api/conversations/${conversation}/switch_acp_model", body: {model: live}, status: 200}
  - send: Fifth
  - settle
  - expect: {status: finished, sql: "FROM prompt_messages WHERE text = 'Fourth'", rows: 2}
  - {request: "GET /api/conversations/${conversation}", answer: {current_model_id: live}}
  - expect: {sql: "FROM requests WHERE model = 'live'", rows: 1}
  - run
  - settle
  - expect: {status: finished, sql: FROM requests, rows: 5}
  - delete
  # At its limit of steps it rests, and the next run has the message that was left.
  - {queue: One, conversation: limited}
  - {send: Two, conversation: limited}
  - {settle: , conversation: limited}
  - {expect: {status: idle, sql: &limited "FROM requests WHERE conversation = 'limited'", rows: 1}, conversation: limited}
  - {run: , conversation: limited}
  - {settle: , conversation: limited}
  - {expect: {status: finished, sql: *limited, rows: 2}, conversation: limited}
  - {queue: Hello, conversation: failing}
  - {send: Fail, conversation: failing}
  - {settle: , conversation: failing}
  - {expect: {status: error, sql: "FROM events WHERE kind = 'error'", rows: 1}, conversation: failing}
  - {<<: *nothing_in_flight, conversation: failing}
  # A hook's refusal is its next prompt.
  - {send: Finish, conversation: hooked}
  - {settle: , conversation: hooked}
  - expect: {sql: "FROM prompt_messages WHERE text LIKE '%Run the linter%'", rows: 1}
  # A prompt that was interrupted is sent again, and a pause holds past the end of its turn.
  - {send: Begin, conversation: stopped}
  - reach: interrupting
  - {interrupt: , conversation: stopped}
  - release: interrupting
  - {settle: , conversation: stopped}
  - {run: , conversation: stopped}
  - reach: pausing
  - {pause: , conversation: stopped}
  - release: pausing
  - {settle: , conversation: stopped}
  - {expect: {status: paused, sql: "FROM prompt_messages WHERE text = 'Begin'", rows: 2}, conversation: stopped}
