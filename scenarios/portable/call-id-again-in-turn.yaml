format: 1
about: Just after an approved call, the model makes another with the same id. Nobody approves it.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: build}]
      - {calls: [{effect: deploy}], quirk: reused-call-id}
      - {text: Here is how it went., times: 3}
steps:
  - send: Build it and ship it
  - wait: waiting_for_confirmation
  - approve
  - settle
