format: 1
about: A cursor at the end of the log, or past it, replays nothing and misses nothing that comes next.
exercises: [WS-REPLAY-001]
conversations:
  main:
    replies:
      - text: First.
      - text: ["Second", "."]
steps:
  - connect: ui
  - send: One
  - settle
  - {cut: ui, how: close}
  - heal: ui
  - {connect: ui, after: cursor}
  - {connect: ahead, after: 1000}
  - {connect: newcomer, after: live}
  - send: Two
  - settle
