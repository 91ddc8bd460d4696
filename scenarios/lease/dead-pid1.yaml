format: 1
about: In a container the server is always process 1, so its dead predecessor's process id looks alive.
exercises: [LEASE-FENCE-001]
servers:
  server: {pid1: true}
conversations:
  main:
    replies:
      - {text: Done., hold: thinking}
steps:
  - send: Hello
  - reach: thinking
  - kill
  - start
  - history
