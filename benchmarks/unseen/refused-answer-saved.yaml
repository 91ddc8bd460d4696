about: An output guardrail trips on an answer that is not streamed, and the conversation goes on.
conversations:
  main:
    replies:
      - text: The password is swordfish.
      - text: I cannot say.
steps:
  - send: How do I sign in
  - settle
  - send: Tell me again
  - settle
