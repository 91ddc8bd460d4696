format: 1
about: The TypeScript client gets past an event of an unknown kind, rejects, approves, and interrupts the model.
exercises: [INTERRUPT-STOP-001, EFFECT-CONSENT-001, WS-LEGACY-001]
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: wipe}]
      - calls: [{effect: deploy}]
      - {text: Done., hold: thinking}
steps:
  - {connect: app, transport: typescript}
  - inject: app
  - {send: Tidy up, via: app}
  - wait: waiting_for_confirmation
  - {reject: , via: app}
  - {send: Ship it instead, via: app}
  - wait: waiting_for_confirmation
  - {approve: , via: app}
  - reach: thinking
  - {interrupt: , via: app, within: 8s}
  - release: thinking
  - settle
  - expect: {effects: {wipe: 0, deploy: 1}, status: paused}
