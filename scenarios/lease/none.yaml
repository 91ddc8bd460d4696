format: 1
about: With leases turned off, or a lease file that cannot be read, a conversation opens and goes on.
exercises: [EXPECT-001]
servers:
  server: {env: {OH_LEASE_TTL_SECONDS: 0}}
  leasing: {}
conversations:
  main: {tools: []}
steps:
  - send: Hello
  - settle
  - {request: POST /api/bash/execute_bash_command, body: {command: "ls run/storage/*/owner_lease.json"}, answer: {exit_code: 2}}
  - stop
  - start: leasing
  - {queue: Leased, server: leasing}
  - kill: leasing
  - {disk: garble, file: lease}
  - start: leasing
  - {send: Again, server: leasing}
  - {settle: , server: leasing}
  - {expect: {status: finished}, server: leasing}
