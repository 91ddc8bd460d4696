format: 1
about: A socket takes the right key in a header, the query or its first message. Anything else closes it, with no frame sent.
exercises: [EXPECT-001]
servers:
  server: {env: {OH_SESSION_API_KEYS_0: made-up-key}}
conversations:
  main: {tools: []}
steps:
  - &accepted {socket: "/sockets/events/${conversation}", hear: [{key: full_state}], within: 10s}
  - &keyless {<<: *accepted, headers: {X-Session-API-Key: ""}, say: [{type: auth, session_api_key: made-up-key}]}
  - {<<: *keyless, socket: "/sockets/events/${conversation}?session_api_key=made-up-key", say: []}
  - {<<: *keyless, socket: "/sockets/session/${conversation}", hear: [{type: sync}]}
  - &wrong {<<: *accepted, headers: {X-Session-API-Key: wrong}, hear: [], closes: 403}
  - {<<: *wrong, socket: "/sockets/session/${conversation}"}
  - {<<: *wrong, socket: /sockets/bash-events}
  - {<<: *wrong, socket: "/sockets/events/${conversation}?session_api_key=", headers: {X-Session-API-Key: ""}}
  - &refused {<<: *keyless, say: [{type: auth, session_api_key: wrong}], hear: [], closes: 4001}
  - {<<: *refused, say: [{type: auth}]}
  - {<<: *refused, say: [{type: hello, session_api_key: made-up-key}]}
  - {<<: *refused, say: [[made-up-key]]}
  - {<<: *refused, say: [made-up-key]}
  - {<<: *refused, say: [], within: 30s}  # it waits 10 s for the first message
