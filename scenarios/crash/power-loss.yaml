format: 1
about: The server syncs each file before it renames it, so a finished turn and an acknowledged message outlast a power loss.
exercises: [LOG-DURABLE-001, MSG-DELIVERY-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy}]
      - text: Deployed.
steps:
  - send: Ship it
  - settle
  - queue: Remember this
  - power-loss
  - start
  - run
  - settle
  - expect: {effects: {deploy: 1}}
