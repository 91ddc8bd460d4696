format: 1
about: An observer that comes late, with no cursor, gets the whole history and then what is new.
exercises: [WS-REPLAY-001]
conversations:
  main:
    replies:
      - calls: [{effect: build}]
      - text: Built.
      - text: ["Still ", "here."]
steps:
  - send: Build it
  - settle
  - {connect: ui, after: start}
  - send: Are you there?
  - settle
