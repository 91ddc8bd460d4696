format: 1
about: A socket that has subscribed buffers events until it goes live. One that its replay has too comes once, and a later one follows it.
exercises: [WS-REPLAY-001, EXPECT-001]
conversations:
  main: {tools: []}
when:
  - {at: code/EventService._create_state_update_event_sync/enter, from: connecting, hold: subscribed}
  - {at: code/_read_page/enter, from: connecting, hold: replaying}
steps:
  - queue: One
  - release: connecting
  - {connect: ui, background: connect}
  - reach: subscribed
  - queue: Two
  - release: subscribed
  - reach: replaying
  - queue: Three
  - release: replaying
  - join: connect
  - settle
  - expect: {sql: "FROM frames f JOIN events e ON e.id = f.event_id WHERE observer = 'ui' AND e.kind = 'user_message'", rows: 3}
  - expect: {sql: "SELECT position FROM frames WHERE observer = 'ui' AND kind = 'durable' GROUP BY ALL HAVING count(*) > 1", rows: 0}
