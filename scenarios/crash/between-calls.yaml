format: 1
about: The server dies under the second of three calls. None may run again, and each must get its result.
exercises: [EFFECT-ONCE-001, EFFECT-ACCOUNTED-001, ACTION-RESULT-001]
conversations:
  main:
    replies:
      - calls: [{effect: build}, {effect: migrate, hold: migrating}, {effect: deploy}]
      - text: Done.
steps:
  - send: Build, migrate and ship
  - reach: migrating
  - kill
  - release: migrating
  - start
  - send: What happened?
  - settle
