format: 1
about: A security analyzer that was set through its route must still be there in a fork, and after a restart.
exercises: [CONFIG-DURABLE-001]
conversations:
  main: {tools: []}
  copy: {create: later}
steps:
  - request: POST /api/conversations/${conversation}/security_analyzer
    body: {security_analyzer: {kind: LLMSecurityAnalyzer}}
    status: 200
  - send: Hello
  - settle
  - fork: copy
  - stop
  - start
  - settle
