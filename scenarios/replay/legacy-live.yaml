format: 1
about: A consumer of the legacy socket that is never cut off gets every event as it happens.
exercises: [WS-LEGACY-001]
steps:
  - {connect: ui, transport: legacy}
  - send: Hello
  - settle
