format: 1
about: Two clients approve at the same time. A slow database makes sure that each is checked before either is stored.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy}]
      - text: Here is how it went.
      - {text: Here is how it went., hold: second}
when:  # two runs that end at the same moment may each see the other as active, and leave the thread busy
  - {at: code/finalize_run/exit, from: approving, hold: ended}
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - release: ended
  - release: approving
  - {degrade: database, latency: 30ms}
  - concurrently: [approve, approve]
  - heal: database
  - reach: ended
  - release: second
  - settle
