format: 1
about: Only an idle conversation is dropped from memory. One that was just read or has just finished, is watched or is running keeps its lease.
exercises: [EXPECT-001]
servers:
  server: {env: {OH_CONVERSATION_IDLE_TTL_SECONDS: "40"}}
conversations:
  main: {tools: []}
  read: {tools: []}
  watched: {tools: []}
  running: {tools: [], replies: [{text: At last., hold: thinking}]}
  finished: {tools: [], replies: [{text: At last., hold: finishing}]}
steps:
  - {request: "PATCH /api/conversations/${conversation}", body: {title: Idle}, status: 200}
  - {connect: ui, conversation: watched}
  - {send: Think hard, conversation: running}
  - {send: Think hard, conversation: finished}
  - elapse: 40s
  - release: finishing
  - {wait: finished, conversation: finished}
  - {history: , conversation: read}
  - elapse: 21s  # the server looks for idle conversations once a minute
  - expect: {sql: "SELECT DISTINCT conversation FROM idles WHERE evicted", rows: 1}
  - expect: {sql: "FROM idles WHERE evicted AND conversation = 'main'", rows: 1}
  - {request: "GET /api/conversations/${conversation}", answer: {title: Idle}}
  - release: thinking
  - {settle: , conversation: running}
