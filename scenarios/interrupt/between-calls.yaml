format: 1
about: An interrupt during the second of three calls stops that one and the third. Each still gets its result.
exercises: [INTERRUPT-STOP-001, ACTION-RESULT-001, EFFECT-ACCOUNTED-001]
conversations:
  main:
    replies:
      - calls: [{effect: build}, {effect: migrate, hold_before: about-to-migrate}, {effect: deploy}]
      - text: Stopped, as you asked.
steps:
  - send: Build, migrate and ship
  - reach: about-to-migrate
  - interrupt
  - release: about-to-migrate
  - settle
  - send: What happened?
  - settle
  - expect: {effects: {build: 1, migrate: 0, deploy: 0}}
