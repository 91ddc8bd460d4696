format: 1
about: The agent is killed while an action waits. The approval comes after the restart.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - kill
  - start
  - settle
  - approve
  - settle
