format: 1
about: The server dies while it replaces a conversation's saved state. The conversation must still open, and go on.
exercises: [LOG-DURABLE-001]
when:
  - {at: "store/main/base_state/midway#5", do: [kill, start]}
steps:
  - send: Hello
  - settle
  - send: Are you still there?
  - settle
