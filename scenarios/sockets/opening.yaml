format: 1
about: Each way to ask a socket for the history gets it. A socket for a conversation that does not exist is closed.
exercises: [EXPECT-001]
conversations:
  main: {tools: [], replies: [{text: Hello.}]}
steps:
  - send: Hello
  - settle
  - &history
    socket: /sockets/events/${conversation}?resend_all=true
    within: 10s
    hear: [{kind: SystemPromptEvent}, {kind: MessageEvent, source: user}, {kind: MessageEvent, source: agent}]
  - {<<: *history, socket: "/sockets/events/${conversation}?resend_mode=all"}
  - {<<: *history, socket: "/sockets/events/${conversation}?resend_mode=since&after_timestamp=2020-01-01T00:00:00Z"}
  - &nobody {socket: /sockets/events/00000000-0000-4000-8000-000000000000, hear: [], closes: 4004, within: 10s}
  - {<<: *nobody, socket: /sockets/session/00000000-0000-4000-8000-000000000000}
