format: 1
about: A live owner keeps the leases of all its conversations, whether it loaded them, made them or made them later.
exercises: [LEASE-FENCE-001]
servers:
  server: {env: {OH_LEASE_TTL_SECONDS: 20}}  # it renews every 15 s
conversations:
  main: {}
  made: {create: later}
  later:
    create: later
    replies:
      - calls: [{shell: sleep 21}]
steps:
  - stop
  - start
  - history
  - create: made
  - {send: Hello, conversation: made}
  - {settle: , conversation: made}
  - create: later
  - {send: Wait for the build, conversation: later}
  - {settle: , conversation: later, within: 90s}
