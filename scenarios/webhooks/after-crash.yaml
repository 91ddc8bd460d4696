format: 1
about: The webhook must also get the events that the server stores as it recovers a conversation.
exercises: [WEBHOOK-001]
servers:
  server: {webhook: true}
conversations:
  main:
    replies:
      - calls: [{effect: deploy, hold: deploying}]
      - text: Done.
steps:
  - send: Ship it
  - reach: deploying
  - kill
  - release: deploying
  - start
  - send: What happened?
  - settle
  - stop
