format: 1
about: A command has its effect and then fails. It is not run again.
exercises: [EFFECT-ONCE-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy, fails: true}]
      - text: It failed.
steps:
  - send: Ship it
  - settle
  - expect: {effects: {deploy: 1}}
