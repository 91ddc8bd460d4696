format: 1
about: What was set, and what the server worked out by itself, is in the conversation's record, also after a crash.
exercises: [EXPECT-001]
conversations:
  main:
    llm: {log_completions: true}
    with: {autotitle: true, security_analyzer: {kind: LLMSecurityAnalyzer}, tags: {team: red}}
    replies:
      - {reasoning: The user greets me., text: [Hel, lo.]}
      - calls: [{tool: terminal, arguments: {command: 'test -n "$REGION" && ${effect.build}', security_risk: LOW}}]
      - text: Built.
steps:
  - {connect: ui, transport: legacy}
  - send: Hello
  - settle
  - request: GET /api/conversations/${conversation}
    answer: {agent: {system_prompt_kwargs: {llm_security_analyzer: true}}}
  - {request: "POST /api/conversations/${conversation}/secrets", body: {secrets: {REGION: north-7f3a9c51e2d8}}, status: 200}
  - send: Build it
  - settle
  - expect: {effects: {build: 1}}
  - expect: {sql: "FROM frames WHERE observer = 'ui' AND kind = 'delta' AND text IN ('Hel', 'lo.')", rows: 2}
  - {request: "GET /api/conversations/${conversation}/events/count?kind=SecurityAnalysisEvent", answer: 1}
  - {request: "GET /api/conversations/${conversation}/events/count?body=greets", answer: 1}
  - {request: "GET /api/conversations/${conversation}/events/search?kind=ActionEvent", answer: {items: [{security_risk: LOW}]}}
  - expect: {sql: "SELECT DISTINCT native_kind FROM events WHERE native_kind = 'LLMCompletionLogEvent'", rows: 1}
  - &record
    request: GET /api/conversations/${conversation}
    answer: {title: A title, tags: {team: red}, execution_status: finished, stats: {usage_to_metrics: {default: {}}}}
  - kill
  - start
  - *record
