format: 1
about: An action that waited for its approval through a restart must still be shown to the model with its result.
exercises: [ACTION-RESULT-001, EFFECT-ONCE-001]
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy}]
      - text: Shipped.
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - stop
  - start
  - approve
  - settle
