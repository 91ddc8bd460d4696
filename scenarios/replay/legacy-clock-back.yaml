format: 1
about: The clock jumps back while a client of the legacy socket is away. It resumes by timestamp, and must miss nothing.
exercises: [WS-LEGACY-001]
steps:
  - {connect: ui, transport: legacy}
  - send: Hello
  - settle
  - disconnect: ui
  - clock: -1h
  - send: What time is it?
  - settle
  - connect: ui
  - settle
