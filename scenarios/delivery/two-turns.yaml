format: 1
about: Two turns with a tool and an observer, and nothing broken. The metamorphic relations vary it by default.
exercises: [MSG-DELIVERY-001, WS-REPLAY-001]
conversations:
  main:
    replies:
      - {text: ["Let me ", "ship it."], calls: [{effect: deploy}]}
      - text: ["It is ", "out there now."]
      - text: ["You are ", "most welcome."]
steps:
  - connect: ui
  - send: Ship it
  - settle
  - connect: ui
  - send: Thank you
  - settle
