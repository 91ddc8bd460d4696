format: 1
about: A legacy socket that stops reading must not keep its conversation from being paused.
exercises: [ISOLATION-001]
steps:
  - {connect: asleep, transport: legacy}
  - deafen: asleep
  - {queue: A large paste, size: 1MB, times: 8}
  - {pause: , within: 3s}
