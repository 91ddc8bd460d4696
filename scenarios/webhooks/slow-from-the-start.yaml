format: 1
about: A receiver that does not answer must not keep a conversation from running, or from being deleted.
exercises: [ISOLATION-001]
servers:
  server: {webhook: true}
conversations:
  main:
    tools: []
    replies: [{text: Done., times: 2}]
steps:
  - webhook: slow
  - {send: Build it, within: 6s}
  - {settle: , within: 6s}
  - {delete: , within: 5s}
