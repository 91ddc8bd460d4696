format: 1
about: Two calls of one answer each happen once.
exercises: [EFFECT-ONCE-001]
conversations:
  main:
    replies:
      - calls: [{effect: build}, {effect: deploy}]
      - text: Deployed.
steps:
  - send: Build it and ship it
  - settle
  - expect: {effects: {build: 1, deploy: 1}}
