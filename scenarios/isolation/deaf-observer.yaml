format: 1
about: An observer that stops reading must not keep events from one that reads.
exercises: [ISOLATION-001, WS-LEGACY-001]
steps:
  - {connect: asleep, transport: legacy}
  - {connect: awake, transport: legacy}
  - deafen: asleep
  - {queue: A large paste, size: 1MB, times: 8}
  - settle
