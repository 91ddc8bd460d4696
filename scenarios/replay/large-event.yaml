format: 1
about: The server accepts an event that is larger than its own frame limit. A replay must still get past it.
exercises: [WS-REPLAY-001]
steps:
  - queue: Hello
  - {queue: Here is the log, size: 5MB}
  - {connect: ui, after: start}
  - settle
