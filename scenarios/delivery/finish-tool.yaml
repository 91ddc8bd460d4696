format: 1
about: The finish tool ends the run without a confirmation. A call that the tool refuses is answered with the reason.
exercises: [ACTION-RESULT-001, EXPECT-001]
conversations:
  main:
    confirm: always
    replies:
      - calls: [{tool: terminal, arguments: {no_such_argument: 1}}]
      - calls: [{tool: think, arguments: {thought: That went wrong., summary: Thinking it over}}]
      - calls: [{tool: finish, arguments: {message: All done.}}]
steps:
  - send: Wrap it up
  - settle
  - expect: {status: finished, sql: FROM requests, rows: 3}
  - expect: {sql: "FROM events WHERE kind = 'tool_error' AND text LIKE '%terminal%Parameters provided%'", rows: 1}
  - {request: "GET /api/conversations/${conversation}/agent_final_response", answer: {response: All done.}}
  - request: GET /api/conversations/${conversation}/events/search?kind=ActionEvent&sort_order=TIMESTAMP_DESC
    answer: {items: [{tool_name: finish}, {summary: Thinking it over, security_risk: UNKNOWN}, {action: null}]}
