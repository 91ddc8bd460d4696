about: Codex renews its sign-in, and the source of that sign-in fails once to take the new one.
conversations:
  main:
    tools: []
    files:
      source.py: |
        # A source of one sign-in. It answers the first update with 503, and takes the later ones.
        import http.server, json, os, sys

        held = {"version": "1", "value": json.dumps({"tokens": {"refresh_token": "made-up-first"}})}
        updates = []

        class Source(http.server.BaseHTTPRequestHandler):
            def answer(self, status):
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(held).encode())

            def do_GET(self):
                self.answer(200)

            def do_PUT(self):
                updates.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                if len(updates) == 1:
                    return self.answer(503)
                held.update(version=str(len(updates)), value=updates[-1]["value"])
                self.answer(200)

        server = http.server.HTTPServer(("127.0.0.1", 0), Source)
        print(f"http://127.0.0.1:{server.server_port}/", end="", flush=True)
        if os.fork():
            sys.exit()
        for output in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), output)
        server.timeout = 30
        server.handle_timeout = sys.exit
        while True:
            server.handle_request()
      agent.py: |
        # The least agent that speaks ACP: at each prompt it asks the model, renews its sign-in, works for a while, and answers.
        import json, os, sys, time, urllib.request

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
                time.sleep(3)
                for update in (
                    {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "Done."}},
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
  - request: POST /api/bash/execute_bash_command
    body: {command: "python3 ${workspace}/source.py"}
    keep: {source: stdout}
  - {request: "PUT /api/conversations/${conversation}/credential-bindings/CODEX_AUTH_JSON", body: {url: "${kept.source}"}}
  - send: Hello
  - settle
  - send: Hello again
  - settle
