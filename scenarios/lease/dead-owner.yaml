format: 1
about: A server that starts while its dead predecessor's lease still runs must find the conversation.
exercises: [LEASE-FENCE-001]
steps:
  - send: Hello
  - settle
  - kill
  - start
  - history
