format: 1
about: With leases turned off, two servers that write one log take turns, and give no two events the same place.
exercises: [EXPECT-001]
servers:
  a: &unleased {env: {OH_LEASE_TTL_SECONDS: 0}}
  b: *unleased
conversations:
  main: {tools: []}
when:
  - {at: code/EventLog._marker_matches_length/exit, from: racing, hold: appending}
steps:
  - request: POST /api/conversations
    body: {autotitle: false, workspace: {working_dir: "${workspace}"}, agent: {tools: [], llm: {model: openai/lab, base_url: "${provider}", api_key: made-up, num_retries: 0}}}
    keep: {id: id}
  - &write
    request: POST /api/conversations/${kept.id}/events
    body: {role: user, content: [{type: text, text: A note}]}
    status: 200
  - start: b
  - {<<: *write, server: b}
  - *write
  - {<<: *write, server: b}
  - release: racing
  - {<<: *write, background: first}
  - reach: appending
  - {<<: *write, server: b, background: second}
  - expect: {pending: second}
  - release: appending
  - join: first
  - join: second
  - *write
  - {request: "GET /api/conversations/${kept.id}/events/count?kind=MessageEvent", answer: 7}
  - request: POST /api/bash/execute_bash_command
    body: {command: "ls run/storage/$(echo ${kept.id} | tr -d -)/events | cut -d- -f2 | uniq -d | wc -l"}
    answer: {stdout: "0\n"}
