format: 1
about: A call keeps its summary, and its risk only if that counts. Bad arguments are refused aloud, and nothing runs after a finish.
exercises: [EXPECT-001]
conversations:
  main:
    tools: [terminal, file_editor]
    files: {notes.txt: Hello}
    replies:
      - calls:
          - {tool: terminal, arguments: {command: "true", summary: Doing nothing, security_risk: HIGH}}
          - {tool: terminal, arguments: {command: "true"}}
      - calls: [{tool: str_replace_editor, arguments: {nothing: here}}]
      - {quirk: malformed-arguments, calls: [{shell: "true"}]}
      - calls: [{tool: terminal, arguments: {timeout: soon}}]
      - text: Gave up.
  rated:
    confirm: always
    with: {security_analyzer: {kind: LLMSecurityAnalyzer}}
    replies:
      - calls: [{tool: think, arguments: {thought: Hm., security_risk: HIGH}}]
      - calls: [{tool: terminal, arguments: {command: "true"}}]
steps:
  - connect: ui
  - send: Try the tools
  - settle
  - request: GET /api/conversations/${conversation}/events/search?kind=ActionEvent&limit=2
    answer: {items: [{summary: Doing nothing, security_risk: UNKNOWN}, {summary: 'terminal: {"command": "true"}'}]}
  - request: GET /api/conversations/${conversation}/events/search?kind=AgentErrorEvent
    answer: {items: [{tool_name: file_editor}, {tool_name: terminal}, {tool_name: terminal}]}
  - expect: {sql: "FROM events WHERE text LIKE '%unparseable JSON' OR text LIKE '%Parameters provided: [''timeout'']'", rows: 2}
  - expect: {sql: "FROM frames WHERE observer = 'ui' AND kind = 'item_aborted'", rows: 0}
  - {send: Think first, conversation: rated}
  - {settle: , conversation: rated}
  - request: GET /api/conversations/${conversation}/events/search?kind=ActionEvent
    conversation: rated
    answer: {items: [{tool_name: think, security_risk: UNKNOWN}, {tool_name: terminal, security_risk: UNKNOWN}]}
