format: 1
about: A cursor in the middle of the log replays what follows it, and nothing at or before it.
exercises: [WS-REPLAY-001]
conversations:
  main:
    replies:
      - calls: [{effect: build}]
      - text: Built.
      - text: ["Still ", {hold: mid-answer}, "here."]
steps:
  - send: Build it
  - settle
  - send: Are you there?
  - reach: mid-answer
  - {connect: ui, after: 4}  # it also joins an answer halfway
  - release: mid-answer
  - settle
