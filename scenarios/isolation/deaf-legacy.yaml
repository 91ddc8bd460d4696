format: 1
about: A legacy socket that stops reading must not keep its conversation from running, or from being paused.
exercises: [ISOLATION-001]
steps:
  - {connect: asleep, transport: legacy}
  - deafen: asleep
  - {queue: A large paste, size: 1MB, times: 6}  # more than the kernel's buffers hold
  - send: First question
  - settle
  - send: Second question
  - {settle: , within: 6s}
  - {pause: , within: 2s}
