format: 1
about: An action that was waiting for approval under an older release still waits in the target, and can be rejected.
exercises: [EFFECT-CONSENT-001, CONFIG-DURABLE-001]
servers:
  old: {target: 1.43.1}
  new: {}
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy}]
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - stop: old
  - start: new
  - expect: {effects: {deploy: 0}, status: waiting_for_confirmation}
  - {reject: , server: new}
  - settle
  - expect: {effects: {deploy: 0}, status: idle}
