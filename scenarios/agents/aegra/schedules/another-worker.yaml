format: 1
about: The server is killed while the model thinks, and another takes up its run.
exercises: [RUN-ENDS-001]
servers: {a: {}, b: {}}
conversations:
  main:
    replies:
      - {hold: thinking, text: Too late.}
      - calls: [{effect: deploy}]
      - text: Deployed.
steps:
  - send: Ship it
  - reach: thinking
  - start: b
  - kill: a
  - release: thinking
  - {settle: , server: b}
  - {expect: {effects: {deploy: 1}, status: finished}, server: b}
