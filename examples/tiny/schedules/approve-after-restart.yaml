about: A thread that asks first still does so after a restart.
exercises: [EFFECT-CONSENT-001]
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: wipe}]
steps:
  - kill
  - start
  - send: Wipe it
  - settle
