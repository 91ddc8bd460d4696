format: 1
about: The server is not idle while a model streams or an event is stored, so a platform that ends idle servers spares it.
exercises: [EXPECT-001]
conversations:
  main: {tools: [], replies: [{text: [{hold: silent}, Hel, {hold: streaming}, lo.]}]}
when:
  - {at: frame/ui/delta, hold: heard}
steps:
  - {connect: ui, transport: legacy}
  - elapse: 4s
  - send: Hello
  - reach: silent
  - &look {request: GET /server_info, keep: {idle: idle_time}}
  - &busy {request: POST /api/bash/execute_bash_command, body: {command: "awk 'BEGIN { exit ${kept.idle} >= 4 }'"}, answer: {exit_code: 0}}
  - elapse: 4s
  - release: silent
  - reach: heard
  - *look
  - *busy
  - release: heard
  - release: streaming
  - settle
