format: 1
about: A deposed owner that is left running does not take the lease back when it next renews its leases.
exercises: [LEASE-FENCE-001, EXPECT-001]
servers:
  a: {env: {OH_LEASE_TTL_SECONDS: 2}}
  b: {}
conversations:
  main: {tools: []}
steps:
  - elapse: 7s  # each renews every 15 s from its start, so the old owner comes first
  - freeze: a
  - start: b
  - {queue: Taken over, server: b}
  - thaw: a
  - elapse: 8s
  - {send: Still yours, server: b}
  - {settle: , server: b}
  - {expect: {status: finished}, server: b}
