format: 1
about: The approval of one call comes again while the next call waits.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: build}]
      - text: Built.
      - calls: [{effect: deploy}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Build it
  - wait: waiting_for_confirmation
  - approve
  - settle
  - send: Ship it
  - wait: waiting_for_confirmation
  - {approve: , stale: true}
  - settle
