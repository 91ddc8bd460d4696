format: 1
about: The user writes again in the place of an approval.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - send: Never mind
  - settle
