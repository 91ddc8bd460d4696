format: 1
about: A conversation takes 50 subscribers. A socket that has left is unsubscribed from events and from progress.
exercises: [EXPECT-001]
conversations:
  main: {tools: [], replies: [{text: [Hel, lo.]}]}
steps:
  - {socket: "/sockets/session/${conversation}", hear: [{type: sync}, {type: transient}], times: 52, within: 10s}
  - {socket: "/sockets/events/${conversation}", hear: [{key: full_state}], times: 52, within: 10s}
  - connect: ui
  - send: Hello
  - settle
  - expect: {sql: "FROM frames WHERE observer = 'ui' AND kind = 'delta'", rows: 2}
