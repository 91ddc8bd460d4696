format: 1
about: A conversation is loaded once, and nothing is answered about it meanwhile. A pause of the sandbox and a load wait for each other.
exercises: [EXPECT-001]
conversations:
  main: {tools: []}
when:
  - {at: code/ConversationService._prepare_persisted_runtime/enter, hold: preparing}
  - {at: code/EventService._reconcile_stale_goal_status/enter, hold: reconciling}
  - {at: code/LocalConversation.close/enter, from: reconciling, hold: closing}
steps:
  - stop
  - start
  - {request: "GET /api/conversations/${conversation}/events/count", background: first}
  - reach: preparing
  - expect: {pending: first}
  - {request: "GET /api/conversations/${conversation}/events/count", background: second}
  - expect: {pending: second}
  - {request: POST /api/conversations/prepare-for-sandbox-pause, background: exclusive}
  - expect: {pending: exclusive}
  - expect: {sql: "FROM points WHERE barrier = 'reconciling'", rows: 0}
  - release: preparing
  - reach: reconciling
  - expect: {pending: first}
  - release: reconciling
  - reach: closing
  - expect: {pending: exclusive}
  - {request: "GET /api/conversations/${conversation}/events/count", background: third, status: 200}
  - expect: {pending: third}
  - release: closing
  - join: third
  - send: Hello
  - settle
  - expect: {status: finished}
