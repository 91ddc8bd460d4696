format: 1
about: A session socket that stops reading holds up neither a run nor another observer.
exercises: [ISOLATION-001, WS-REPLAY-001]
steps:
  - queue: Hello
  - connect: asleep
  - connect: awake
  - deafen: asleep
  - {queue: A large paste, size: 1MB, times: 8}
  - pause
  - settle
