format: 1
about: A deposed owner that is stopped leaves the new owner's lease and settings alone.
exercises: [LEASE-FENCE-001, EXPECT-001]
servers:
  a: {env: {OH_LEASE_TTL_SECONDS: 2}}
  b: {}
conversations:
  main: {tools: []}
steps:
  - send: Hello
  - settle
  - freeze: a
  - start: b
  - {request: "PATCH /api/conversations/${conversation}", body: {title: Taken over}, server: b, status: 200}
  - thaw: a
  - stop: a
  - {request: POST /api/bash/execute_bash_command, server: b, body: {command: "ls run/storage/*/owner_lease.json"}, answer: {exit_code: 0}}
  - {send: Still yours, server: b}
  - {settle: , server: b}
  - {expect: {status: finished}, server: b}
  - kill: b
  - start: b
  - {request: "GET /api/conversations/${conversation}", server: b, answer: {title: Taken over}}
