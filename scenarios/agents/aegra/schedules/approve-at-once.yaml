format: 1
about: Two clients approve at the same time. A slow database makes sure that each is checked before either is stored.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - {degrade: database, latency: 30ms}
  - concurrently: [approve, approve]
  - heal: database
  - settle
