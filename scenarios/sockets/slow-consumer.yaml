format: 1
about: A session socket that falls too far behind is closed with a reason. With its cursor, it then gets the rest.
exercises: [WS-REPLAY-001, EXPECT-001]
conversations:
  main: {tools: []}
steps:
  - connect: ui
  - deafen: ui
  - {queue: A long note, size: 3MB, times: 10}
  - heal: ui
  - settle
  - expect: {sql: "FROM sockets WHERE observer = 'ui' AND code = 1013 AND reason = 'slow_consumer'", rows: 1}
  - connect: ui
  - settle
