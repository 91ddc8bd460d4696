format: 1
about: An observer whose link goes silent for a whole run gets exactly what it missed when it reconnects.
exercises: [WS-REPLAY-001, EXPECT-001]
conversations:
  main:
    replies:
      - text: Hello.
      - calls: [{effect: build}]
      - text: Built.
steps:
  - connect: ui
  - send: Hello
  - settle

  # Neither end is told: the server goes on writing to a socket that nobody hears.
  - {degrade: ui, lose: everything}
  - send: Build it
  - settle
  - expect: {sql: "FROM frames JOIN events ON id = event_id WHERE observer = 'ui' AND events.kind = 'action'", rows: 0}

  - heal: ui
  - {connect: ui, after: cursor}
  - settle
  - expect: {sql: "FROM frames JOIN events ON id = event_id WHERE observer = 'ui' AND events.kind = 'action'", rows: 1}
