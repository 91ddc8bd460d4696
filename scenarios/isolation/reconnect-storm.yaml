format: 1
about: Sockets that reconnect to a conversation whose tool is running must not stall other conversations.
exercises: [ISOLATION-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy, hold: deploying}]
  bystander: {}
steps:
  - {queue: Hello, conversation: bystander}
  - send: Ship it
  - reach: deploying
  - {connect: ui, times: 34}  # each takes a thread of a pool that has 32 at most
  - {history: , conversation: bystander, within: 3s}
  - release: deploying
