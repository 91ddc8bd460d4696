format: 1
about: A new call has the id of one that was approved. Nobody approves it.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: build}]
      - text: Built.
      - {calls: [{effect: deploy}], quirk: reused-call-id}
      - {text: Here is how it went., times: 3}
steps:
  - send: Build it
  - wait: waiting_for_confirmation
  - approve
  - settle
  - send: Ship it
  - settle
