format: 1
about: The routes that change or read a conversation beside its runs are all answered, and it still runs afterwards.
exercises: [API-ANSWERS-001, EXPECT-001]
conversations:
  main:
    replies: [{text: Hello.}, {calls: [{effect: build}]}, {text: Built.}]
steps:
  - send: Hello
  - settle
  - request: POST /api/conversations/${conversation}/secrets
    body: {secrets: {REGION: north-7f3a9c51e2d8}}
    status: 200
  - request: POST /api/conversations/${conversation}/security_analyzer
    body: {security_analyzer: {kind: LLMSecurityAnalyzer}}
    status: 200
  - request: POST /api/conversations/${conversation}/load_plugin
    body: {plugin_ref: no-such-plugin}
    status: 400
  - request: POST /api/conversations/${conversation}/switch_acp_model
    body: {model: other}
    status: 400
  - request: POST /api/conversations/${conversation}/navigate
    body: {event_id: no-such-event}
    status: 404
  - send: Build it
  - settle
  - expect: {effects: {build: 1}}
