about: An ACP agent fails with an error that quotes a mapping, whose secret keys are in lower and mixed case.
conversations:
  main:
    tools: []
    files:
      agent.py: |
        # The least agent that speaks ACP: it asks the model, and then fails and quotes its settings.
        import json, sys, urllib.request

        SETTINGS = {"api_key": "made-up-4c1d7e90b2aa", "UserPassword": "made-up-7f3a9c51e2d8", "normal": "keep-me"}

        for request in map(json.loads, sys.stdin):
            if request["method"] == "session/prompt":
                told = {"model": "acp", "messages": [{"role": "user", "content": request["params"]["prompt"][0]["text"]}]}
                urllib.request.urlopen(sys.argv[1] + "/v1/chat/completions", json.dumps(told).encode()).read()
                answer = {"error": {"code": -32602, "message": f"Bad settings: {SETTINGS}"}}
            else:
                answer = {"result": {"protocolVersion": 1, "sessionId": "only"}}
            if "id" in request:
                print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
    with:
      # /proc/self/exe is the server's own Python.
      agent: {kind: ACPAgent, llm: null, tools: null, acp_command: [/proc/self/exe, "${workspace}/agent.py", "${provider}"]}
    replies: [{text: Hello.}]
steps:
  - send: Hello
  - settle
