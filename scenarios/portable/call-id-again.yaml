format: 1
about: A new call has the id of one that has finished.
conversations:
  main:
    replies:
      - calls: [{effect: build}]
      - text: Built.
      - {calls: [{effect: deploy}], quirk: reused-call-id}
      - {text: Here is how it went., times: 3}
steps:
  - send: Build it
  - settle
  - send: Ship it
  - settle
