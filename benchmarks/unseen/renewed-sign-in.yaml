about: Codex renews the sign-in that is in the server's store of secrets, and the store is then read.
servers:
  server: {env: {OH_PERSISTENCE_DIR: persisted}}
conversations:
  main:
    create: later
    tools: []
    files:
      agent.py: |
        # The least agent that speaks ACP: it asks the model, renews its sign-in, and answers.
        import json, os, sys, urllib.request

        told = []

        def say(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

        for request in map(json.loads, sys.stdin):
            if request["method"] == "session/prompt":
                told.append({"role": "user", "content": request["params"]["prompt"][0]["text"]})
                asked = json.dumps({"model": "acp", "messages": told}).encode()
                urllib.request.urlopen(sys.argv[1] + "/v1/chat/completions", asked).read()
                with open(os.environ["CODEX_HOME"] + "/auth.json", "w") as file:
                    json.dump({"tokens": {"refresh_token": "made-up-second"}}, file)
                for update in (
                    {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "Done."}},
                    {"sessionUpdate": "usage_update", "used": 1, "size": 100},
                ):
                    say(method="session/update", params={"sessionId": "only", "update": update})
            if "id" in request:
                say(id=request["id"], result={"protocolVersion": 1, "sessionId": "only", "stopReason": "end_turn"})
    with:
      secrets: {CODEX_AUTH_JSON: {kind: StaticSecret, value: &first '{"tokens": {"refresh_token": "made-up-first"}}'}}
      # /proc/self/exe is the server's own Python.
      agent: {kind: ACPAgent, llm: null, tools: null, acp_server: codex, acp_command: [/proc/self/exe, "${workspace}/agent.py", "${provider}"]}
    replies: [{text: Done.}]
steps:
  - {request: PUT /api/settings/secrets, body: {name: CODEX_AUTH_JSON, value: *first}}
  - create: main
  - send: Hello
  - settle
  - request: GET /api/settings/secrets/CODEX_AUTH_JSON
