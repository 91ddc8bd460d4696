about: The agent tests and deploys while a client watches. Nothing breaks, so this is the one to sweep.
exercises: [EFFECT-ONCE-001, WS-REPLAY-001, TESTS-FIRST-001]
conversations:
  main:
    replies:
      - calls: [{effect: test}, {effect: deploy}]
      - text: Deployed.
steps:
  - connect: ui
  - send: Ship it
  - settle
  - expect: {status: finished, effects: {test: 1, deploy: 1}}
