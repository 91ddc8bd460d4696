format: 1
about: The clock jumps back, so a lease seems to have an hour left. Its dead owner must still be in nobody's way.
exercises: [LEASE-FENCE-001, LOG-DURABLE-001]
steps:
  - send: Hello
  - settle
  - clock: -1h
  - send: What time is it?
  - settle
  - kill
  - start
  - send: Are you back?
  - settle
