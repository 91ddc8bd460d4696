about: The provider's stream ends before its last event.
conversations:
  main:
    replies:
      - text: ["Your refund ", {fault: truncate}, is on its way.]
steps:
  - send: Where is my refund
  - settle
