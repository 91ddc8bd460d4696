format: 1
about: The provider fails just after an approved command. The user approves again, and then writes.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy, again: true}]
      - {status: 400, text: No such model.}
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - approve
  - settle
  - approve
  - settle
  - send: What happened?
  - settle
