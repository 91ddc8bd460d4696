format: 1
about: A model that repeats a call which is refused gets a nudge, before stuck detection stops it.
exercises: [EXPECT-001]
conversations:
  main:
    stuck_detection: true
    replies: [{calls: [{tool: terminal, arguments: {timeout: soon}}], times: 8}]
steps:
  - send: Keep trying
  - settle
  - expect: {status: stuck, sql: "FROM events WHERE native_kind = 'MessageEvent' AND source = 'environment'", rows: 1}
