format: 1
about: The service acts, and its answer is lost. The user approves again.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy, answer: lost}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - approve
  - settle
  - approve
  - settle
