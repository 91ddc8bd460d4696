format: 1
about: A server whose clock has jumped ahead takes a live owner's lease. The owner must then store and run nothing.
exercises: [LEASE-FENCE-001]
servers: {a: {}, b: {}}
conversations:
  main:
    replies:
      - {calls: [{effect: deploy}], hold: thinking}
      - text: I am the new owner.
steps:
  - send: Ship it
  - reach: thinking
  - start: b
  - {request: "GET /api/conversations/${conversation}/events/count", server: b, status: 404}  # the lease has 45 s
  - {clock: 1h, server: b}
  - {send: "Who is there?", server: b}
  - {wait: finished, server: b}
  - release: thinking
  - {settle: , server: a}
  - expect: {effects: {deploy: 0}}
