format: 1
about: An approval comes after the rejection.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - reject
  - settle
  - approve
  - settle
