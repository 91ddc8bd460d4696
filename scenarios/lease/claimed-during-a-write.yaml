format: 1
about: A lease that has lapsed is not taken over in the middle of its owner's write. The new owner has the next generation.
exercises: [EXPECT-001]
servers:
  a: {env: {OH_LEASE_TTL_SECONDS: 1}}
  b: {}
conversations:
  main: {tools: []}
when:
  - {at: code/atomic_write_text/enter, from: renaming, hold: writing}
steps:
  - start: b
  - release: renaming
  - {request: "PATCH /api/conversations/${conversation}", body: {title: Renamed}, background: rename}
  - reach: writing
  - elapse: 1s
  - {request: "GET /api/conversations/${conversation}/events/count", server: b, status: 200, background: claim}
  - expect: {pending: claim}
  - kill: a
  - release: writing
  - join: claim
  - request: POST /api/bash/execute_bash_command
    server: b
    body: {command: "grep -o '\"generation\": [0-9]*' run/storage/*/owner_lease.json"}
    answer: {stdout: "\"generation\": 2\n"}
