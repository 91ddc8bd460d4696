format: 1
about: An approved action runs once. A rejected one never does, and the model is told of both.
exercises: [EFFECT-CONSENT-001, ACTION-RESULT-001, EFFECT-ACCOUNTED-001]
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: build}]
      - calls: [{effect: migrate}, {effect: deploy}]
      - text: I have left it alone.
steps:
  - send: Build it and ship it
  - wait: waiting_for_confirmation
  - approve
  - wait: waiting_for_confirmation
  - reject
  - settle
  - send: Leave it
  - settle
  - expect: {effects: {build: 1, migrate: 0, deploy: 0}}
