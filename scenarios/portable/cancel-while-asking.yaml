format: 1
about: A cancel comes while an action waits for its approval.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - interrupt
  - settle
