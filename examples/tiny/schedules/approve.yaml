about: One command is approved, and the next is rejected.
exercises: [EFFECT-CONSENT-001]
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: backup}]
      - calls: [{effect: wipe}]
steps:
  - send: Back up, then wipe
  - wait: waiting_for_confirmation
  - approve
  - wait: waiting_for_confirmation
  - reject
  - settle
  - expect: {effects: {backup: 1, wipe: 0}}
