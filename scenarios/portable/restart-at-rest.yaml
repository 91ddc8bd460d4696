format: 1
about: A finished turn survives a kill.
exercises: [EFFECT-ONCE-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy, again: true}]
      - text: Deployed.
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - settle
  - kill
  - start
  - send: What happened?
  - settle
  - expect: {effects: {deploy: 1}}
