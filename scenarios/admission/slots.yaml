format: 1
about: A goal, a first message and a run that failed or was deleted each hold the one slot while they work, and then give it back.
exercises: [EXPECT-001]
servers:
  server: {env: {OH_MAX_CONCURRENT_RUNS: 1}}
conversations:
  main: {tools: []}
  goal:
    tools: []
    replies: [{text: Found it.}, {for: judge, text: '{"score": 1, "complete": true}', hold: judging}, {text: Busy., hold: busy}]
  first:
    create: later
    tools: []
    with: {initial_message: {role: user, content: [{type: text, text: Begin}], run: true}}
    replies: [{status: 401, hold: beginning}, {text: Never., hold: doomed}]
steps:
  - &goal {request: "POST /api/conversations/${conversation}/goal", conversation: goal, body: {objective: Find the leak}, status: 200}
  - reach: judging
  - &full {request: "POST /api/conversations/${conversation}/run", status: 429}
  - {<<: *goal, conversation: main, status: 429}
  - {request: "POST /api/conversations/${conversation}/events/respond_to_confirmation", body: {accept: true}, status: 429}
  - request: POST /api/conversations
    body: {workspace: {working_dir: "${workspace}"}, agent: {llm: {model: openai/lab, base_url: "${provider}"}}}
    status: 429
  - {request: "POST /api/conversations/${conversation}/children", body: {task: Help}, status: 429}
  - release: judging
  - {settle: , conversation: goal}
  - {send: Be busy, conversation: goal}
  - expect: {sql: "FROM calls WHERE op = 'send' AND status = 429", rows: 0}
  - reach: busy
  - {<<: *goal, status: 409}
  - {send: And more, conversation: goal}
  - *full
  - release: busy
  - {settle: , conversation: goal}
  - create: first
  - expect: {sql: &refused "FROM calls WHERE op IN ('create', 'send') AND conversation = 'first' AND status = 429", rows: 0}
  - reach: beginning
  - *full
  - release: beginning
  - {settle: , conversation: first}
  - {send: Again, conversation: first}
  - expect: {sql: *refused, rows: 0}
  - reach: doomed
  - {delete: , conversation: first}
  - release: doomed
  - send: Hello
  - settle
  - expect: {status: finished}
