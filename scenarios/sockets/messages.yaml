format: 1
about: A message that is sent on a socket is answered. A bad one gets an error, and the socket stays open for the next.
exercises: [EXPECT-001]
conversations:
  main: {tools: [], replies: [{text: One.}, {reasoning: Hm., text: [Tw, o.]}]}
steps:
  - socket: /sockets/session/${conversation}
    within: 15s
    say: [{type: auth, session_api_key: unused}, not json, {content: 5}, {role: user, content: [{type: text, text: First}]}]
    hear:
      - {type: error, code: JSONDecodeError}
      - {type: error, code: ValidationError}
      - {event: {llm_message: {content: [{text: First}]}}}
      - {event: {key: execution_status, value: running}}
      - {event: {llm_message: {content: [{text: One.}]}}}
      - {event: {key: full_state, value: {execution_status: finished}}}
  - settle
  - stop
  - start
  - socket: /sockets/events/${conversation}
    within: 15s
    say: [{type: auth, session_api_key: unused}, not json, {content: 5}, {role: user, content: [{type: text, text: Second}]}]
    hear:
      - {kind: ServerErrorEvent, code: JSONDecodeError}
      - {kind: ServerErrorEvent, code: ValidationError}
      - {llm_message: {content: [{text: Second}]}}
      - {kind: StreamingDeltaEvent, reasoning_content: Hm.}
      - {kind: StreamingDeltaEvent, content: Tw}
      - {llm_message: {content: [{text: Two.}]}}
  - settle
  - expect: {status: finished, sql: FROM requests, rows: 2}
