about: The model says a few words with its call, and answers the call's result with nothing.
conversations:
  main:
    replies:
      - {text: Let me look into that., calls: [{effect: refund}]}
      - text: ""
      - text: Your refund is on its way.
steps:
  - send: Refund my order
  - settle
