format: 1
about: In local mode the server is killed during a run, which stays open until it is cancelled.
servers:
  server:
    env: {REDIS_BROKER_ENABLED: "false"}
conversations:
  main:
    replies:
      - {hold: thinking, text: Too late.}
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - reach: thinking
  - kill
  - release: thinking
  - start
  - {settle: , within: 8s}
  - interrupt
  - settle
  - send: Are you there?
  - settle
