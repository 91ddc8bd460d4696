format: 1
about: Codex gets the sign-in that is current, from the request, the server's store or a source that is bound. A managed one is never saved with the conversation.
exercises: [EXPECT-001]
conversations:
  main:
    tools: []
    files:
      source.json: '{"version": "1", "value": "{\"name\": \"bound\", \"tokens\": {\"refresh_token\": \"made-up-token\"}}"}'
      agent.py: |
        # The least agent that speaks ACP: it answers with the name in its sign-in.
        import json, os, sys

        def say(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

        for request in map(json.loads, sys.stdin):
            if request["method"] == "session/prompt":
                name = json.load(open(os.environ["CODEX_HOME"] + "/auth.json"))["name"]
                for update in (
                    {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": name}},
                    {"sessionUpdate": "usage_update", "used": 1, "size": 100},
                ):
                    say(method="session/update", params={"sessionId": "only", "update": update})
            if "id" in request:
                say(id=request["id"], result={"protocolVersion": 1, "sessionId": "only", "stopReason": "end_turn"})
steps:
  - &create
    request: POST /api/conversations
    body: &body
      autotitle: false
      workspace: {working_dir: "${workspace}"}
      secrets: {CODEX_AUTH_JSON: {kind: StaticSecret, value: '{"name": "first", "tokens": {"refresh_token": "made-up-token"}}'}}
      # /proc/self/exe is the server's own Python.
      agent: &agent {kind: ACPAgent, acp_server: codex, acp_command: [/proc/self/exe, "${workspace}/agent.py"]}
    keep: {id: id}
  - &asks
    socket: /sockets/events/${kept.id}
    say: [{role: user, content: [{type: text, text: Who am I}]}]
    hear: [{action: {message: first}}, &rests {key: full_state, value: {execution_status: finished}}]
    within: 20s
  # A repeated create brings a newer one.
  - <<: *create
    body: &again
      <<: *body
      conversation_id: ${kept.id}
      secrets: {CODEX_AUTH_JSON: {kind: StaticSecret, value: '{"name": "second", "tokens": {"refresh_token": "made-up-token"}}'}}
  - &second {<<: *asks, hear: [{action: {message: second}}, *rests]}
  - kill
  - start
  - &forget
    request: POST /api/bash/execute_bash_command
    body: {command: "rm run/storage/$(echo ${kept.id} | tr -d -)/acp/codex/auth.json"}
    answer: {exit_code: 0}
  - *second
  - kill
  - start
  - *forget
  - {<<: *create, body: {<<: *body, conversation_id: "${kept.id}"}}
  - *asks
  # A source is bound before the agent starts, and again after a restart.
  - {<<: *create, body: {<<: *body, agent: {<<: *agent, agent_context: {secrets: {CODEX_AUTH_JSON: stale}}}}}
  - &bind
    request: PUT /api/conversations/${kept.id}/credential-bindings/CODEX_AUTH_JSON
    body: {url: "${server.url}/api/file/download?path=${workspace}/source.json"}
    status: 204
  - &not_saved
    request: POST /api/bash/execute_bash_command
    body: {command: "cd run/storage/$(echo ${kept.id} | tr -d -) && grep -l '\"CODEX_AUTH_JSON\":' meta.json base_state.json; ls acp/codex/auth.json"}
    answer: {stdout: null, exit_code: 2}
  - &bound {<<: *asks, hear: [{action: {message: bound}}, *rests]}
  - *bind
  - {<<: *bind, body: {url: "${server.url}/api/file/download?other&path=${workspace}/source.json"}, status: 409}
  - {<<: *bind, request: "PUT /api/conversations/${conversation}/credential-bindings/CODEX_AUTH_JSON", status: 409}
  - {request: "POST /api/conversations/${kept.id}/secrets", body: {secrets: {CODEX_AUTH_JSON: stale}}, status: 200}
  - *not_saved
  - kill
  - start
  - {socket: "/sockets/events/${kept.id}", closes: 1013, within: 10s}
  - {socket: "/sockets/session/${kept.id}", closes: 1013, within: 10s}
  - *bind
  - *bound
  - {request: POST /api/conversations/prepare-for-sandbox-pause, status: 204}
  - {socket: "/sockets/events/${kept.id}", closes: 1013, within: 10s}
  - {request: "DELETE /api/conversations/${kept.id}", status: 200}
  # It may also be bound before the conversation is created, or to one that is only on disk.
  - *bind
  - {<<: *create, body: *again}
  - *not_saved
  - *bound
  - *create
  - *asks
  - kill
  - start
  - *bind
  - *bound
  - *not_saved
  # One in the server's store wins over the request's, also for a conversation that was saved with its own.
  - *create
  - &unstarted {<<: *create, keep: {unstarted: id}}
  - *asks
  - request: PUT /api/settings/secrets
    body: {name: CODEX_AUTH_JSON, value: '{"name": "stored", "tokens": {"refresh_token": "made-up-token"}}'}
    status: 200
  - {<<: *unstarted, body: {<<: *body, conversation_id: "${kept.unstarted}"}}
  - {<<: *asks, socket: "/sockets/events/${kept.unstarted}", hear: [{action: {message: stored}}, *rests]}
  - kill
  - start
  - {<<: *create, body: *again}
  - *not_saved
  - &stored {<<: *asks, hear: [{action: {message: stored}}, *rests]}
  - *create
  - *not_saved
  - *stored
