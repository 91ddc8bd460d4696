format: 1
about: A conversation that an older release stored opens whole in the target, and goes on.
exercises: [LOG-DURABLE-001, MSG-DELIVERY-001, CONFIG-DURABLE-001]
servers:
  old: {target: 1.43.1}
  new: {}
conversations:
  main:
    secrets: {DEPLOY_TOKEN: tok-5c1e9a7740b2d36f}
    replies:
      - calls: [{effect: build}]
      - text: Built.
      - calls: [{effect: deploy, secret: DEPLOY_TOKEN}]
      - text: Shipped.
steps:
  - send: Build it
  - settle
  - history
  - stop: old
  - start: new
  - {history: , server: new}
  - {send: Ship it, server: new}
  - settle
  - expect: {effects: {build: 1, deploy: 1}, status: finished}
