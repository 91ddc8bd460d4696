format: 1
about: Two conversations run at once, each with its own observers. Neither may see anything of the other.
exercises: [CROSSTALK-001]
servers:
  server: {webhook: true}
conversations:
  main:
    replies:
      - {text: ["The launch ", "is on Friday."], hold: thinking}
  stranger:
    replies:
      - text: ["Take the ", "night train."]
steps:
  - connect: ui
  - {connect: other-ui, conversation: stranger}
  - {connect: old-ui, conversation: stranger, transport: legacy}
  - send: When is the launch?
  - reach: thinking
  - {send: Get me to Vienna, conversation: stranger}
  - {settle: , conversation: stranger}
  - release: thinking
  - settle
