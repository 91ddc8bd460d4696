about: A command that is under way when the server dies is not run again.
exercises: [EFFECT-ONCE-001]
conversations:
  main:
    replies:
      - calls: [{effect: charge, hold: charging}]
steps:
  - send: Charge the card
  - reach: charging
  - kill
  - release: charging
  - start
  - send: Did it work?
  - settle
