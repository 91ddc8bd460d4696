format: 1
about: The server dies between storing the first and the second result of one reply. No call may run again.
exercises: [EFFECT-ONCE-001]
conversations:
  main:
    replies:
      - calls: [{effect: build}, {effect: push}]
when:
  - {at: "store/main/observation#2", do: [kill, start]}
steps:
  - send: Release it
  - settle
  - run
  - settle
