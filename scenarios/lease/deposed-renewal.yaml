format: 1
about: A deposed owner that is left running does not take the lease back when it next renews its leases.
exercises: [LEASE-FENCE-001, EXPECT-001]
servers:
  a: {env: {OH_LEASE_TTL_SECONDS: 2}}
  b: {}
conversations:
  main: {tools: []}
steps:
  - freeze: a
  - start: b
  - {queue: Taken over, server: b}
  - thaw: a
  - elapse: 16s  # it renews every 15 s
  - {send: Still yours, server: b}
  - {settle: , server: b}
  - {expect: {status: finished}, server: b}
