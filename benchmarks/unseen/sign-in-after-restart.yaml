about: Codex has its sign-in from a bound source. After a restart, a message comes before the source is bound again.
servers:
  server: {env: {OH_PERSISTENCE_DIR: persisted}}
conversations:
  main:
    tools: []
    files:
      source.json: '{"version": "1", "value": "{\"tokens\": {\"refresh_token\": \"made-up-token\"}}"}'
      agent.py: |
        # The least agent that speaks ACP: it asks the model, and answers whether it is signed in.
        import json, os, sys, urllib.request

        told = []

        def say(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

        for request in map(json.loads, sys.stdin):
            if request["method"] == "session/prompt":
                told.append({"role": "user", "content": request["params"]["prompt"][0]["text"]})
                asked = json.dumps({"model": "acp", "messages": told}).encode()
                urllib.request.urlopen(sys.argv[1] + "/v1/chat/completions", asked).read()
                signed_in = os.path.exists(os.environ.get("CODEX_HOME", "") + "/auth.json")
                text = "I am signed in." if signed_in else "I am signed out."
                for update in (
                    {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}},
                    {"sessionUpdate": "usage_update", "used": 1, "size": 100},
                ):
                    say(method="session/update", params={"sessionId": "only", "update": update})
            if "id" in request:
                say(id=request["id"], result={"protocolVersion": 1, "sessionId": "only", "stopReason": "end_turn"})
    with:
      # /proc/self/exe is the server's own Python.
      agent: {kind: ACPAgent, llm: null, tools: null, acp_server: codex, acp_command: [/proc/self/exe, "${workspace}/agent.py", "${provider}"]}
    replies: [{text: Done., times: 2}]
steps:
  - &bind
    request: PUT /api/conversations/${conversation}/credential-bindings/CODEX_AUTH_JSON
    body: {url: "${server.url}/api/file/download?path=${workspace}/source.json"}
  - send: Hello
  - settle
  - stop
  - start
  - send: Hello again
  - {settle: , within: 15s}
  - *bind
