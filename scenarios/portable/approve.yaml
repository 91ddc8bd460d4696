format: 1
about: An action waits for its approval, and then happens once.
exercises: [EFFECT-CONSENT-001]
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy}]
      - text: Deployed.
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - expect: {effects: {deploy: 0}}
  - approve
  - settle
  - expect: {effects: {deploy: 1}}
